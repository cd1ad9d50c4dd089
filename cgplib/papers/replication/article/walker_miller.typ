#import "layout.typ": *
#let paper = "walker_miller"
#let ours = effect.with(paper)
#let theirs(number, label) = num(part(paper, number, label).published)
#let agreeing(rows) = [#rows.filter(row => row.verdict == "agrees").len() of #rows.len()]
#let against(rival) = claim(paper, "12").parts.filter(each => each.label.ends-with("against " + rival))
#let wins(rival) = [#against(rival).filter(each => each.verdict == "reproduced").len() of #against(rival).len()]
#let family(problem, method) = rows("families", Problem: problem, Method: method).first()

== The published numbers

Of the numbers that the authors measured, #agreeing(rows("numbers")) agree with our runs, where an exact replica would have about #percent(settings.level):
#agreeing(rows("numbers", statistic: "median")) medians, #agreeing(rows("numbers", statistic: "effort")) efforts, #agreeing(rows("numbers", statistic: "MAD")) MADs,
#agreeing(rows("numbers", statistic: "IQR")) IQRs and #agreeing(rows("numbers", statistic: "U")) values of U. So ours is not the authors' program. The difference has a
direction (@percentiles): our searches are quicker. Our medians are #fit("CGP, all", "primary") times the published ones for CGP, and #fit("ECGP, all", "primary") for ECGP.
@families gives each family, and the appendix every median.
#given(fit-row("CGP, all", "primary").To < 1 and fit-row("ECGP, all", "primary").To < 1)

#picture("walker_miller/13_conclusions/percentiles", tag: <percentiles>)[
  Where each published number lies among samples of #settings.papers_runs from our runs. A high percentile means that the published number is larger than ours tend to be.
]
#figure(
  kind: table, placement: auto,
  caption: [Our medians over the published ones: how many agree, and the geometric mean with its interval.],
  plain-table(
    5, align: (left, right, right, right, right), ([Problem], [CGP], [Ours ÷ published], [ECGP], [Ours ÷ published]),
    ..settings.sizes.keys().map(problem => (
      problem, ..("CGP", "ECGP").map(method => (family(problem, method).Agree, ratio(family(problem, method)))),
    )).flatten(),
  ),
) <families>

== The claims

@modules has every verdict with its effects, and @modules-grid shows them under the other readings.

*Modules help on hard circuits, but far less than reported on all except parity* (claims 1, 2 and 10). On 8-bit parity ECGP needs #ours("1", "parity 8") of CGP's evaluations, and the paper's medians give
#theirs("1", "parity 8"). On the 3-bit adder it is #ours("1", "adder 3") against #theirs("1", "adder 3"), and on the 3-bit multiplier #ours("1", "multiplier 3") against #theirs("1", "multiplier 3").
On the comparator we find no lead, #ours("1", "comparator 3"), and none that grows. ECGP's results spread less on parity and the adder; on the other two circuits our runs cannot tell.
On the smallest circuits CGP is ahead by a little (claim 3), as reported. The comparator's interval, #ours("3", "comparator 1"), rules out an effect that matters but not the small published one.
#verdicts-are(paper, "partly reproduced", "1", "2", "3")
#verdicts-are(paper, "inconclusive", "10", "11")

*The modules are there, and are reused* (claim 7). They make up #ours("7", "parity, nodes that are modules") of the nodes of a parity solution. Those that compute the parts which the authors saw, such as XOR, are a minority, and the paper says only "many".
Larger modules help a little (claim 8). But *the gain that the paper credits to very large modules comes from the longer genotype* (claim 9). With as many nodes, modules of the usual size do as well,
#ours("9", "the cause at 4 bits, against ECGP-5"), and no modules at all do better, #ours("9", "the cause at 4 bits, against CGP"). The cut in effort is also smaller than published.
#verdicts-are(paper, "partly reproduced", "9")

*On regression, the lawnmower and tree GP the paper holds* (claims 4, 5 and 12). Runs as few as the paper's would seldom show a difference on regression, which does not mean that there is none: the spread is so wide that they would usually miss a factor of two.
Both methods beat plain GP in #wins("GP") comparisons, and GP with ADFs in #wins("GP-ADF"). In a few more with ADFs, all on parity, the paper's own table goes against the claim, and we leave those out.
#verdicts-are(paper, "reproduced", "4", "5", "7", "8", "12")

*On H-IFF the order is reversed* (claim 6). CGP's effort is #ours("6", "lower effort") times ECGP's, where the paper has #theirs("6", "lower effort"). This verdict depends on the reading, as the next section shows.
Lastly, we cannot confirm that every run ends solved (claim 11). A few regression runs were still stuck after #whole(settings.run_on) evaluations. They might yet finish, so no number of runs would contradict the claim.
#verdicts-are(paper, "contradicted", "6")

#claims-table(paper)[
  Walker and Miller's claims under the primary reading. Each effect has its interval, and the same effect from the paper's printed numbers where there are any.
] <modules>
#picture("walker_miller/13_conclusions/effects", tag: <modules-grid>)[
  The effects behind Walker and Miller's claims, under each reading that bears on them. Each mark is one comparison, in the order of @modules. The solid line is no effect, and the dotted one
  the least that matters, on the claimed side.
]

== Why the numbers differ

@fits repeats the comparison with the published medians under each reading.

*The general shortfall has several sufficient causes, and no single one.* On the adder, multiplier and comparator, CGP matches the paper with the smaller genotype that parity has: #fit("Other circuits, CGP", "50 nodes"), against
#fit("Other circuits, CGP", "primary") with that of Table II. So the authors probably used the smaller one for every circuit. On the lawn three separate readings each close the gap: a jump that does not mow, #fit("Lawnmower", "frog does not mow")\;
one gene fewer in each mutation, #fit("Lawnmower", "3 genes")\; and outputs that start anywhere, #fit("Lawnmower", "random outputs"). The second also suits CGP on H-IFF, #fit("H-IFF, CGP", "3 genes"), and the third CGP on parity,
#fit("Parity, CGP", "random outputs"). Details that a paper would hardly mention are thus enough, and the published numbers cannot say which of them the authors chose.
#given(matches("Other circuits, CGP", "50 nodes") and matches("Lawnmower", "frog does not mow") and matches("Lawnmower", "3 genes"))
#given(matches("H-IFF, CGP", "3 genes") and matches("Parity, CGP", "random outputs"))

*ECGP on the 3-bit multiplier* is the one place where we are much slower, at #fit("3-bit multiplier, ECGP", "primary"). An ECGP genotype grows as its nodes become modules with more inputs, and a fixed rate then changes more genes in each offspring.
If the count stays as Table II gives it, the ratio is #fit("3-bit multiplier, ECGP", "fixed count"), and ECGP's lead then grows on every kind of circuit (claim 2). That is the likely cause, though this cell has few runs in the grid.
#given(matches("3-bit multiplier, ECGP", "fixed count") and claim(paper, "2").readings.at("fixed count").verdict == "reproduced")

*ECGP on long H-IFF* is much quicker than published, at #fit("H-IFF from 64 bits, ECGP", "primary"). Only one reading moves it far. If a call runs the whole module, the ratio is #fit("H-IFF from 64 bits, ECGP", "whole module"), and claim 6 is reproduced
with almost the published effects: #ours("6", "lower effort", under: "whole module") and #ours("6", "better scaling", under: "whole module"), against #theirs("6", "lower effort") and #theirs("6", "better scaling").
But the same reading takes the lawnmower far from the paper, to #fit("Lawnmower", "whole module"). What a call does with side effects is therefore the likely cause, and neither of our two rules is the authors'.
#given(claim(paper, "6").readings.at("whole module").verdict == "reproduced" and fit-row("Lawnmower", "whole module").To < 0.5)

*What remains unexplained.* No reading brings ECGP as a whole up to the published medians. The shared module list, which is the closest to the paper's own words, takes it further away, to #fit("ECGP, all", "shared list"), since it makes ECGP much quicker on parity.
On regression ECGP is at #fit("Regression, ECGP", "primary") while CGP agrees. A constant among the terminals may account for that, at #fit("Regression, ECGP", "constant 1"), but the runs are too few to say.
#given(rows("fits", Cells: "ECGP, all").all(row => row.To < 1))

#picture("walker_miller/13_conclusions/fits", tag: <fits>)[Our medians over the published ones, for groups of cells, under each reading that changes any of them.]
