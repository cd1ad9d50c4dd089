// No number is typed in the text: each comes from the results, through layout.typ.
#import "layout.typ": *
#import "references.typ": references, source

#show: article.with(
  title: "[Re] Modules and cycles in Cartesian genetic programming",
  abstract: [TODO],
)

= Introduction

#include "methods.typ"

= Results
#picture("walker_miller/13_conclusions_effects", [x])
#claims-table("walker_miller", [x])
#claims-table("wilson_banzhaf", [x])
#medians-table([x])
#references
