// Type no number here: look it up by the name that the notebook gives it, and it can never be stale.
// cgplib supplies cgplib.typ. Pictures, chapters and a bibliography may lie beside this file.
#import "cgplib.typ": *
#let (value, claim, effect, results-table, picture) = preferring("01_single_active")  // if two notebooks share a name

// Words that go beyond a number can be checked: with `#given(holds)`, no article is made once it is false.
#let holds = claim("savings").verdict == "reproduced"

#show: article.with(abstract: [
  We compare two mutation operators of Cartesian genetic programming (CGP) on #value("problems") small circuits.
  Single-active mutation takes #effect("savings") times the evaluations of point mutation.
])

= The question

Most genes of a CGP genotype are inactive. So point mutation often makes an offspring that computes just what its parent does,
and evaluating it teaches nothing. Single-active mutation goes on changing genes until it has changed an active one.
We ask whether that saves evaluations.

= Method

Both operators work on #whole(value("nodes")) nodes, and point mutation redraws #percent(value("rate"), digits: 2) of the genes. Neither is tuned.
Each makes #whole(value("runs")) runs on each problem, and a run is given up after #whole(value("cap")) evaluations.
The results come from cgplib #facts.machine.cgplib, with the seed #value("seed").

= Results

Over all the circuits, the ratio of evaluations is #effect("savings"), with its interval in brackets.
#if holds [So single-active mutation saves evaluations here.] else [So these runs do not show a saving.]
@medians has each problem, and @success the course of the runs.

#results-table("medians", tag: <medians>)
#picture("success", tag: <success>, placement: none)
#claims-table[Each claim and its verdict.]
