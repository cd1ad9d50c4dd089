// The article's look, and the functions through which its text gets every number.

#let facts = json("facts.json")
#let settings = facts.settings
#let confirmed = facts.confirmed

// Numbers

#let whole(x) = str(int(calc.round(x))).replace(regex("\d{4,}"), found => {
  found.text.clusters().rev().chunks(3).map(array.join).join(",").rev()
})
#let fixed(x, digits) = {
  let text = str(int(calc.round(calc.abs(x) * calc.pow(10, digits))))
  text = "0" * calc.max(0, digits + 1 - text.len()) + text
  (if x < 0 and int(text) > 0 { "−" }) + text.slice(0, -digits) + "." + text.slice(-digits)
}
#let num(x) = if x == none { "?" } else if calc.abs(x) >= 100 { whole(x) } else {
  fixed(x, if calc.abs(x) >= 10 { 1 } else if calc.abs(x) >= 0.1 { 2 } else if calc.abs(x) >= 0.01 { 3 } else { 4 })
}
#let percent(share) = whole(100 * share) + "%"
#let span(numbers, shown: whole) = shown(calc.min(..numbers)) + " to " + shown(calc.max(..numbers))
#let within(estimate, low, high) = if low == none and high == none { num(estimate) } else {
  num(estimate) + " (" + num(low) + " to " + num(high) + ")"
}

// Results

#let rows(name, ..wanted) = facts.tables.at(name, default: ()).filter(row => {
  wanted.named().pairs().all(((column, value)) => row.at(column) == value)
})
#let claim(paper, number) = facts.claims.at(paper).at(number)
#let part(paper, number, label, under: none) = {
  let judged = claim(paper, number)
  if under != none { judged = judged.readings.at(under) }
  judged.parts.find(each => each.label == label)
}
#let effect(..place) = {
  let found = part(..place)
  within(found.estimate, found.low, found.high)
}
#let fit-row(cells, reading) = rows("fits", Cells: cells, Reading: reading).first()
#let ratio(row) = within(row.at("Ours ÷ published"), row.From, row.To)
#let fit(cells, reading) = ratio(fit-row(cells, reading))
#let matches(cells, reading) = fit-row(cells, reading).From < 1 and 1 < fit-row(cells, reading).To
#let mean-of(task, reading, variant) = rows(task, Reading: reading).first().at(variant)

// Words that go beyond a number are checked too: if the results stop bearing them out, no article is made.
#let given(holds) = assert(holds, message: "the results no longer bear out the article's text")
#let verdicts-are(paper, verdict, ..numbers) = given(numbers.pos().all(n => claim(paper, n).verdict == verdict))

// Exhibits

#let colours = (reproduced: rgb("#0072B2"), contradicted: rgb("#B34700"), inconclusive: luma(40%))
#let verdict(word) = text(fill: colours.at(word, default: rgb("#7A5200")), weight: "bold", word)

#let plain-table(columns, align: left, header, ..cells) = table(
  columns: columns, align: align, stroke: none, inset: (x: 4pt, y: 2.6pt),
  table.hline(), table.header(..header.map(strong)), table.hline(stroke: 0.4pt), ..cells, table.hline(),
)
#let picture(name, caption, tag: none) = if name + ".pdf" in facts.figures [
  #figure(image(name.replace("/", ".") + ".pdf"), caption: caption, placement: auto) #tag
]

#let part-line(each) = {
  [#each.label: #within(each.estimate, each.low, each.high)]
  if each.published != none { text(fill: luma(35%))[, paper #num(each.published)] }
}
#let parts-cell(judged) = {
  let parts = judged.at("parts", default: ())
  let mixed = parts.map(each => each.verdict).dedup().len() > 1
  let line(each) = part-line(each) + if mixed [ #verdict(each.verdict)]
  if parts.len() == 0 { return judged.evidence.join(linebreak()) }
  if parts.len() <= 8 { return parts.map(line).join(linebreak()) }
  let held = parts.filter(each => each.verdict == "reproduced")
  let weakest = held.sorted(key: each => -each.estimate).slice(0, calc.min(2, held.len()))
  let others = parts.filter(each => each.verdict != "reproduced")
  [#held.len() of #parts.len() are reproduced. The weakest:]
  (weakest + others.slice(0, calc.min(6, others.len()))).map(each => linebreak() + line(each)).join()
}
#let claims-table(paper, caption) = figure(
  kind: table, caption: caption,
  plain-table(
    (auto, 1fr, 1.75fr), ([], [Claim and verdict], [Effects]),
    ..facts.claims.at(paper).pairs().map(((number, judged)) => (
      number,
      [#judged.claim.slice(number.len() + 2) \ #verdict(judged.verdict). #judged.at("robustness", default: "")],
      [#emph(judged.test) \ #parts-cell(judged)],
    ).map(table.cell.with(breakable: false)) + (table.hline(stroke: 0.2pt + luma(70%)),)).flatten(),
  ),
)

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

#let article(title: "", abstract: [], body) = {
  let author = "The cgplib contributors"
  set document(title: title, author: author, date: none, keywords: ("replication", facts.key))
  set page(paper: "a4", margin: (x: 2.2cm, y: 2.2cm), numbering: "1")
  set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "gb")
  set par(justify: true, leading: 0.55em, spacing: 0.85em)
  set heading(numbering: "1.1")
  show heading: set block(above: 1.3em, below: 0.7em)
  show figure.where(kind: table): set figure.caption(position: top)
  show figure.where(kind: table): set block(breakable: true)
  show figure.caption: each => block(sticky: each.kind == table, align(left, text(size: 9pt, each)))
  show table: set text(size: 8.3pt)
  show table: set par(justify: false, leading: 0.45em)
  align(center, text(size: 17pt, weight: "bold", par(justify: false, title)))
  align(center, author)
  if not confirmed {
    block(fill: rgb("#FFF3D6"), inset: 8pt, width: 100%)[
      *These are not the full results.* They come from runs with other settings, so the verdicts rest on those runs
      alone, and the discussion is left out. The methods describe the full study.
    ]
  }
  pad(x: 1cm, y: 0.4cm)[*Abstract.* #abstract]
  body
}
