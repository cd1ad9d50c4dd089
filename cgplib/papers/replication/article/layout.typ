// What our article needs beyond cgplib.typ. It names a claim by its paper and number.

#import "cgplib.typ"
#import "cgplib.typ": *

#let settings = facts.settings
#let confirmed = facts.confirmed

#let tables = (
  numbers: "walker_miller/13_conclusions/numbers",
  families: "walker_miller/13_conclusions/scorecard",
  fits: "walker_miller/13_conclusions/fits",
  heart: "wilson_banzhaf/05a_heart/readings",
  hat: "wilson_banzhaf/05b_mexican_hat/readings",
)
#let rows(name, ..wanted) = cgplib.rows(tables.at(name), ..wanted)
#let claim(paper, number) = cgplib.claim(paper + "/" + number)
#let part(paper, number, ..which) = cgplib.part(paper + "/" + number, ..which)
#let effect(paper, number, ..which) = cgplib.effect(paper + "/" + number, ..which)
#let claims-table(paper, caption) = cgplib.claims-table(caption, study: paper)
#let verdicts-are(paper, verdict, ..numbers) = given(numbers.pos().all(n => claim(paper, n).verdict == verdict))

#let fit-row(cells, reading) = rows("fits", Cells: cells, Reading: reading).first()
#let ratio(row) = within(row.at("Ours ÷ published"), row.From, row.To)
#let fit(cells, reading) = ratio(fit-row(cells, reading))
#let matches(cells, reading) = fit-row(cells, reading).From < 1 and 1 < fit-row(cells, reading).To
#let mean-of(task, reading, variant) = rows(task, Reading: reading).first().at(variant)

#let medians-table(caption) = {
  let cells(row) = if row == none { ([],) * 5 } else {
    let marked = if row.verdict == "differs" { strong } else { text }
    let bound = if row.verdict == "capped" { "≥" }
    ([#row.problem #row.size], row.method, whole(row.published), bound + whole(row.ours), marked(num(row.ratio)))
  }
  let half = calc.ceil(facts.scorecard.len() / 2)
  let sides = (left, left, right, right, right)
  figure(kind: table, caption: caption, plain-table(
    (auto,) * 5 + (1fr,) + (auto,) * 5, align: sides + (left,) + sides,
    (([Problem], [Method], [Published], [Ours], [Ratio], []) * 2).slice(0, -1),
    ..range(half).map(k => cells(facts.scorecard.at(k)) + ([],) + cells(facts.scorecard.at(k + half, default: none))).flatten(),
  ))
}

#let means-table(caption) = {
  let variants = rows("hat").first().keys().slice(1, -1)
  let task(name, digits) = rows(name).map(row => {
    (name, row.Reading, ..variants.map(variant => fixed(row.at(variant), digits)))
  })
  figure(kind: table, caption: caption, placement: auto, plain-table(
    2 + variants.len(), align: (left, left) + (right,) * variants.len(), ([Task], [Reading], ..variants),
    ..task("heart", 3).flatten(), table.hline(stroke: 0.2pt), ..task("hat", 1).flatten(),
  ))
}
