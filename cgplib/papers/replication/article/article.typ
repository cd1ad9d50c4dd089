// No number is typed in the text: each comes from the results, through layout.typ.
#import "layout.typ": *
#import "references.typ": references, source

#show: article.with(
  title: "[Re] Modules and cycles in Cartesian genetic programming",
  caveat: if not confirmed [The verdicts rest on those runs alone, and the discussion is left out. The methods describe the full study.],
  abstract: [
    We replicate two papers on graph-based genetic programming from their texts alone. Walker and Miller added automatically acquired
    modules to Cartesian genetic programming (CGP), and Wilson and Banzhaf compared CGP with linear and cyclic graphs. We redraw every table and figure,
    and judge each claim in a study that was planned before it ran, under our reading of the paper and a grid of others. Walker and Miller make
    #facts.verdicts.walker_miller. Wilson and Banzhaf make #facts.verdicts.wilson_banzhaf. #facts.headline
    #if confirmed [
      Modules do speed up parity as much as reported, and the lawnmower nearly so. With the stated genotype size, their gain on the other circuits is far smaller or absent, and the gain credited to larger
      modules belongs to the longer genotype. The cyclic graph, reported as the worst on regression, is the best in our runs.
    ]
  ],
)

= Introduction

Cartesian genetic programming evolves programs as directed graphs of a fixed size #source("cgp"). Because a node's result can be used many times, and inactive
nodes drift freely, a very small population with mutation alone does well on circuits and formulas. Two papers of the same year asked what the graph should be allowed to do.

Walker and Miller #source("walker") let evolution wrap parts of the graph in modules, change them and call them again, much as Koza's automatically defined functions (ADFs)
do for trees #source("koza"). They call this embedded CGP, or ECGP. On seven families of problems they report that it beats CGP on the hard instances, by a margin that grows with the
size. Wilson and Banzhaf #source("wilson") argue that CGP and linear GP (LGP) are one kind of graph under two kinds of restriction. They lift the restrictions, as far as
allowing cycles, and report that freedom helps on a classification task and hinders on a regression task.

Both rest on #settings.papers_runs runs for each comparison, where run lengths spread over an order of magnitude or more. A replication of the same size would leave about half of their claims
undecided, and decide some by chance. Runs are now cheap enough to do better. We ask three things. Do we get the published numbers? Do the claims hold? And where we differ, does another
reading of the text explain it?

#include "methods.typ"

= Walker and Miller: modules

#if confirmed { include "walker_miller.typ" } else [
  #picture("walker_miller/13_conclusions/percentiles", [Where each published number lies among samples of our runs.])
  #claims-table("walker_miller", [Walker and Miller's claims.])
]

#place.flush()
= Wilson and Banzhaf: restrictions and cycles

#if confirmed { include "wilson_banzhaf.typ" } else [
  #claims-table("wilson_banzhaf", [Wilson and Banzhaf's claims.])
]

#place.flush()
= Limits

*A verdict is about the paper and our reading of it together.* We had neither paper's code, and did not ask the authors. The grid changes one thing at a time, so it would miss an explanation that
needs two changes, or one that we did not think of. It also has far fewer runs than the primary reading, and so more of its verdicts are inconclusive. We looked at many readings, and one
that fits a single cell may do so by chance.

*The plan was not made blind.* We knew the papers, and had run each experiment at its published size and explored some further, on other seeds. The plan fixed the tests before the confirmatory runs,
but it was not lodged with a third party. The thresholds for what matters are our own choice. An effect below them can still be real, and a few of the published effects are that small.

*Some things were not run.* The figures for tree GP, with and without ADFs, are quoted by Walker and Miller from other work, and we take them as exact. Evaluations are not time: ours of ECGP cost several times as
much as those of CGP on circuits, where the authors found them barely dearer, and that depends on the implementation. All heart trials share their patients and folds, so they rank the searches on this data and on no other. Wilson and Banzhaf's variants
also differ in how long a formula they can express, which neither their experiment nor ours separates from freedom of connection.

#if confirmed [
  = Conclusion

  The central idea of Walker and Miller stands where the problem repeats one small part many times. On parity, ECGP's lead and its growth are as large as they report, and it leads on the lawnmower. How far it extends to the
  other circuits, and whether it harms on H-IFF, depends on details that the paper omits. Their largest gain comes from a longer genotype and not from larger modules. Of Wilson and Banzhaf's findings, the equivalence of the two representations holds, as does
  the harm of restricting CGP on the heart data. The cyclic graph's failure on regression does not.

  Most of what we could not recover turns on a sentence that a paper does not have: how many nodes, which constants, what a call does. Those details moved our results by as much as the effects under study.
]

#heading(numbering: none)[References]
#references

#pagebreak(weak: true)
#heading(numbering: none)[Appendix: every published median]
#medians-table[
  Walker and Miller's median evaluations beside ours. A ratio is bold where the published median does not agree. The results folder has the same for every effort, MAD, IQR and U, and each of
  the papers' tables and figures redrawn.
]
