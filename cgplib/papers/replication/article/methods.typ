#import "layout.typ": *
#import "references.typ": source
#let (ecgp, sizes, nodes, papers_runs) = settings
#let level = percent(settings.level)

= Methods

We wrote every algorithm anew from the two papers' texts, without their authors' code or data. Their figures were not
available to us as images, so no number is read off a plot.

== The algorithms

A *CGP* genotype is a row of nodes. Each has a gene for its function and a gene for each operand, which names an input or an
earlier node. Output genes name the results. Nodes on which no output depends are inactive, and mutate freely. Walker and Miller
search with a (1+4) strategy: the best offspring replaces the parent unless it is worse, so the genotype drifts across plateaus.
Point mutation redraws #percent(ecgp.mutation.rate) of the genes.

*ECGP* adds modules. With probability #ecgp.compress an offspring wraps a stretch of its nodes in a new module, and with
probability #ecgp.expand it unwraps one. Point mutation can then call a module from any node. Each module has one of its genes
redrawn with probability #ecgp.module_mutation, gains an input or an output with #ecgp.add_input each, and loses one with
#ecgp.remove_input each. Modules hold no modules, and those that the winner does not use are dropped. ECGP-#ecgp.max_module_size allows
modules of up to #ecgp.max_module_size nodes, and is meant where no size is given.

Wilson and Banzhaf compare five variants under a steady-state tournament of #settings.tournament.size in a population of
#settings.tournament.population, with mutation alone. Two are CGPs of #settings.cgp.nodes nodes, whose connections reach back any
distance or two nodes. A *DCG* (directed cyclic graph) lets any node read any other, and runs #settings.dcg.passes passes for each
fitness case. Two are forms of *LGP*, which read #settings.lgp.bits bits as instructions on #settings.lgp.registers registers, with two free
operands or one.

== The problems

Walker and Miller count the evaluations until a perfect solution, on even parity (#span(sizes.parity) bits), adders
(#span(sizes.adder)), multipliers (#span(sizes.multiplier)), comparators (#span(sizes.comparator)), two polynomials, Koza's
lawnmower #source("koza") (#span(sizes.lawnmower) squares) and hierarchical if-and-only-if, or H-IFF (#span(sizes.hiff) bits). In the last two
a program steers a head that marks squares, so a node that is used twice acts twice. For #papers_runs runs a cell they print the
median, its absolute deviation (MAD), the interquartile range (IQR), Mann and Whitney's U, and Koza's computational effort: the
fewest evaluations that almost surely bring a success, if runs are cut off and restarted at the best moment.

Wilson and Banzhaf classify the Cleveland heart data #source("heart") for #whole(settings.rounds.heart) rounds, under four-fold cross-validation,
and fit the Mexican hat surface for #whole(settings.rounds.hat). They print box plots and no numbers, so only their claims about the order of the
boxes can be checked.

== Readings and departures

Both papers leave things unsaid. Our _primary reading_ is what a paper states, and where it is silent the simplest choice
(@readings). Nothing in it is fitted to the published results. The other readings form a grid, each of which changes one thing. One that fits better
is reported as an explanation, and does not replace the primary one.

#let other(..names) = names.pos().map(name => [_#name._ #settings.readings.at(name)]).join(linebreak())
#figure(
  kind: table,
  caption: [What the papers leave open, how we read it, and the grid of other readings.],
  plain-table(
    (0.55fr, 1.3fr, 1.3fr), ([Gap], [Primary reading], [Other readings]),
    [Genotype size], [#nodes.adder nodes, as Table II has it, but #nodes.parity where the text says so: parity, lawnmower and H-IFF], other("50 nodes"),
    [Point mutation], [#percent(ecgp.mutation.rate) of the present node genes, rounded down. A redraw may repeat the old value], other("3 genes", "fixed count"),
    [Outputs], [They start on the last nodes, and may mutate to any node or input], other("random outputs"),
    [ECGP's operators], [Point mutation, compress, expand, then each module operator on each module. A function gene becomes any primitive or module, each as likely. A connection that loses its target is redrawn], [],
    [The module list], [Each offspring changes its own copy of the parent's], other("shared list"),
    [Side effects], [A call runs the nodes that lead to the output asked for], other("whole module"),
    [The lawn], [Eight squares wide, with no limit on steps. A jump mows where it lands], other("frog does not mow"),
    [Regression], [The only terminal is $x$. Each run draws its own points. Selection is by summed error], other("constant 1"),
    [Effort], [It counts the evaluations really made, over every fortieth generation. The published efforts fit that, and not the printed formula], [],
    table.hline(stroke: 0.2pt),
    [The tournament], [Mutated copies of the better two replace the other two], [],
    [Mutation's threshold], [One gene or bit changes, with probability #settings.cgp.mutation.probability], other("per-gene mutation"),
    [Protection], [A result that is not finite becomes one], other("penalty value"),
    [Initial values], [DCG's nodes and LGP's registers are zero at the start of each fitness case], other("start at 1", "kept values", "kept values, random points"),
    [LGP's fields], [A number that is too large wraps round], other("even functions"),
    [The heart data], [Raw features and fixed, stratified folds. The best program on the training part is tested], other("standardised"),
    [The hat], [A regular grid, and the constants #span(settings.constants)], other("no constants", "random points"),
  ),
) <readings>

We depart from the papers in three ways. First, Walker and Miller let every run finish, while we cap regression at
#whole(settings.caps.polynomial) evaluations and H-IFF at #whole(settings.caps.hiff). The first #papers_runs runs of each cell go on to
#whole(settings.run_on). Second, Wilson and Banzhaf name no constants for the hat. They follow Brameier and Banzhaf #source("brameier"), whose set-up
we believe to have them, though we could not check the book. Without them, nearly every trial ends by always answering zero. Third, we decide
each claim by a test of our own on a far larger sample, and report what the papers' own tests would show beside it.

== The confirmatory study

The papers' #papers_runs runs a cell are enough to redraw the papers' tables and figures, and too few to judge them. So the verdicts come from a
study whose plan was committed before it ran: each claim's estimate and threshold, the grid, the seed (#str(settings.seed), not used before)
and the numbers of runs. Those aim at high power for the least effect that matters, which is a factor of #settings.matters.ratio in evaluations,
#settings.matters.accuracy in accuracy and #settings.matters.error in the hat's error, within a budget of an hour on two cores. The primary reading has
#span(settings.primary_runs) runs in each of #settings.primary_runs.len() cells, and the grid #span(settings.other_runs) in each of
#settings.other_runs.len(): #whole(settings.primary_runs.sum() + settings.other_runs.sum()) runs in all. The study ran once, to its end.

== Statistics

Every comparison gives an effect with its #level interval. A _ratio of evaluations_ is the factor by which one method's runs must be divided
before Gehan's rank test #source("gehan") sees no difference, so a capped run is censored and two capped runs tie. An _effort_ is a minimum, which depends on
the number of runs and defeats the plain bootstrap. We take its geometric mean over groups of #papers_runs runs, with the error of the delete-$d$
jackknife #source("shao"), and treat spreads in the same way. Accuracies and errors are compared by their means, as most hat trials tie on one of two plateaus. A _trend_ is
the change along a line fitted over the sizes. We simulated each procedure under a true null, with and without caps, and widened the interval of an effort until it held.

A comparison is #verdict("reproduced") if its interval lies on the claimed side, and #verdict("contradicted") if on the other. It is #verdict("not reproduced") if the
interval rules out an effect that matters, and otherwise #verdict("inconclusive"). A claim needs all its comparisons, so success takes no correction for their
number, while failure takes Bonferroni's. It is #verdict("partly reproduced") if some comparisons hold and others fail. Wherever Walker and Miller
print the numbers for one of our tests, those numbers lie on the claimed side.

To judge a published number we draw #whole(settings.replicas) samples of #papers_runs from our runs and compute the same statistic on each. The number _agrees_ if it lies
in their central #level. For an exact replica, the published numbers' percentiles would be uniform.

== The implementation

The engine is Python, compiled by numba #source("numba"). A plain interpreter defines what a program means, and confirms the final error of every run
behind the papers' tables and of a sample of the study's. Random numbers and elementary functions are our own, so that a seed gives the same run, bit for bit, on every processor that we
tried. These results come from cgplib #facts.machine.cgplib with Python #facts.machine.Python, numba #facts.machine.numba and NumPy #facts.machine.numpy.
`cgplib reproduce` executes a notebook for each section of each paper, checks a sample of the study's records and builds this article.
With `--full` it computes the whole study again.
