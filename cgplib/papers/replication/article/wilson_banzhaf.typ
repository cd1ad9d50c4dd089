#import "layout.typ": *
#let paper = "wilson_banzhaf"
#let ours = effect.with(paper)
#let hat(reading, variant) = fixed(mean-of("hat", reading, variant), 1)

@cycles has the verdicts, @means each variant's mean, and @cycles-grid the effects under every reading.

*The two representations are equivalent* (claim 1). This is a demonstration and no test: random genotypes of each, rewritten in the other and back, give identical outputs.

*On the heart data the differences are real but small* (claims 2 to 5). DCG beats the restricted CGP by #ours("2", "DCG − CGP l=2") in accuracy, but not the unrestricted one, #ours("2", "DCG − CGP l=16"). So what helps is a connection that reaches far,
and cycles add nothing that matters. Two-input LGP is behind three variants, but ahead of the restricted CGP. The paper says both that it is the worst and that restricting LGP lowers accuracy, which cannot both hold. We find that restriction
_raises_ it, by #num(-part(paper, "5b", "LGP 2 inputs − LGP 1 input").estimate), unless the features are standardised. Notches of #settings.papers_runs trials, the paper's evidence, would part most of the time only for the two comparisons with the restricted CGP that favour the paper.
#verdicts-are(paper, "partly reproduced", "2", "4", "8")
#verdicts-are(paper, "reproduced", "1", "3", "5a")
#verdicts-are(paper, "contradicted", "5b", "6", "7")
#given(claim(paper, "5b").readings.standardised.verdict == "reproduced")

*On the Mexican hat the cyclic graph is the best, not the worst* (claims 6 to 8). Its mean error is #hat("primary", "DCG"), against #hat("primary", "CGP l=16") for the next. It also varies the most, where the paper names two-input LGP.
No variant comes near the surface in the rounds allowed (@boxes). A trial starts by finding the answer zero, and the comparison measures how often it gets to the next plateau. DCG runs its nodes several times, so it can express a longer formula with the same genes, which may be why it
gets there more often.
#given(rows("hat", Reading: "primary").first().values().slice(1, -1).all(error => error >= mean-of("hat", "primary", "DCG")))

*Why is DCG not the worst?* One reading takes its lead away. If its nodes keep their values from one point to the next, as they would in a program that never cleared them, its error rises to #hat("kept values", "DCG"). It then falls behind the unrestricted CGP and one-input LGP, as the paper has it.
It is still ahead of the restricted CGP, at #hat("kept values", "CGP l=2"), so under no reading is it the worst, and the paper's order remains unexplained. Starting the nodes at one makes DCG better still. Without constants it is the only variant that often leaves the answer zero. The others then
hardly vary at all, so that reading's ratios for claim 7 are off the scale and mean nothing.
#given(claim(paper, "6").readings.values().all(judged => judged.verdict != "reproduced"))
#given(("CGP l=16", "LGP 1 input").all(other => part(paper, "6", "DCG − " + other, under: "kept values").verdict == "reproduced"))

#claims-table(paper)[Wilson and Banzhaf's claims under the primary reading. Each effect has its interval.] <cycles>
#figure(
  placement: auto,
  grid(columns: 2, gutter: 1em, image("wilson_banzhaf/figure_03.pdf"), image("wilson_banzhaf/figure_05.pdf")),
  caption: [The paper's two box plots redrawn from #settings.papers_runs trials: accuracy on the heart data, and error on the hat.],
) <boxes>
#means-table[Mean test accuracy on the heart data and mean error on the hat, under each reading.] <means>
#picture("wilson_banzhaf/06_conclusions/effects", tag: <cycles-grid>)[The effects behind Wilson and Banzhaf's claims under each reading, drawn as in @modules-grid. Claim 3 says that there is no difference, so it holds where its interval lies between the two lines.]
