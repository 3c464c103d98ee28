const [data, examples] = ["data", "examples"].map((id) =>
  JSON.parse(document.getElementById(id).textContent),
);
const ALL_TEXTS = -1;
const GROUPS_COMPARED = 6;
const BARS = { compared: 10, alone: 30 };

const number = (value, places = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: places, maximumFractionDigits: places });
const folded = (text) => text.normalize("NFD").replace(/\p{Mn}/gu, "").toLowerCase().trim().replace(/\s+/g, " ");
const byName = (a, b) => a.text.localeCompare(b.text);

// Strings among the children become text nodes, never markup.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function ngramCell({ text, place }) {
  const button = element("button", { class: "ngram", dir: "auto", "data-examples": place }, text);
  return element("th", { scope: "row" }, button);
}

function download(name, rows) {
  // A spreadsheet would run a text that begins like a formula.
  const quoted = (text) => `"${text.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
  const cell = (value) => (typeof value === "string" ? quoted(value) : (value ?? ""));
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: name }).click();
}

function connect(form, draw, save) {
  // What is typed cannot be found among shorter n-grams.
  form.elements.search.addEventListener("input", ({ target }) => {
    const words = target.value.match(/[\u3040-\u9fff]|[^\s\u3040-\u9fff]+/g) ?? [];
    form.elements.n.value = Math.max(form.elements.n.value, Math.min(words.length, 3));
  });
  form.addEventListener("input", draw);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.elements.download.addEventListener("click", save);
  draw();
}

function matcher(form) {
  const wanted = folded(form.elements.search.value);
  return (row) => folded(row.text).includes(wanted);
}

function showSayings(section) {
  const form = section.querySelector("form");
  const fields = form.elements;
  const named = ([text, n, place, group, filler, count, times, z]) => (
    { text, n, place, group, filler, count, times, z, value: z ?? count }
  );
  const lists = { frequent: data.frequent.map(named), distinctive: data.distinctive.map(named) };
  const groups = data.groups.length > 1 ? data.groups : [];
  const describe = (group) => (group === ALL_TEXTS ? ["All texts", data.texts] : groups[group]);
  const orders = { rank: () => 0, count: (a, b) => b.count - a.count, name: byName };
  const kindsOf = (group) => (group === ALL_TEXTS ? ["frequent"] : ["frequent", "distinctive"]);

  if (groups.length) {
    const many = groups.length > GROUPS_COMPARED;
    fields.group.add(new Option(many ? `The ${GROUPS_COMPARED} largest` : "Every group", "each"));
  }
  fields.group.add(new Option("All texts together", ALL_TEXTS));
  groups.forEach(([name], group) => fields.group.add(new Option(name, group)));

  function listed(kind, group) {
    const n = Number(fields.n.value);
    const own = lists[kind].filter((row) => row.group === group && row.n === n);
    return own.filter((row) => fields.filler.checked || !row.filler).slice(0, data.depth);
  }

  function chart(kind, group, most) {
    const all = listed(kind, group);
    const rows = all.filter(matcher(form)).slice(0, most).sort(orders[fields.sort.value]);
    const title = element("h4", {}, `Most ${kind}`);
    if (!rows.length) return element("div", {}, title, element("p", { class: "soft" }, "None."));
    const columns = { Count: ({ count }) => number(count) };
    if (kind === "distinctive") {
      columns["Vs. rest"] = ({ times }) => (times === null ? "only here" : `${number(times, times < 10 ? 1 : 0)}×`);
      columns.z = ({ z }) => number(z, 1);
    }
    const headings = Object.keys(columns).map((name) => element("th", {}, name));
    const lines = rows.map((row) => {
      const bar = element("span", { style: `width:${(100 * row.value) / all[0].value}%` });
      const figures = Object.values(columns).map((write) => element("td", {}, write(row)));
      return element("tr", {}, ngramCell(row), element("td", { class: "bar", "aria-hidden": true }, bar), ...figures);
    });
    const head = element("tr", {}, element("th", { colspan: 2 }, title), ...headings);
    const parts = [element("thead", {}, head), element("tbody", {}, ...lines)];
    return element("table", { class: `chart ${kind}` }, ...parts);
  }

  function chosenGroups() {
    return fields.group.value === "each" ? [...groups.keys()] : [Number(fields.group.value)];
  }

  function draw() {
    const hasMatch = (group) => kindsOf(group).some((kind) => listed(kind, group).some(matcher(form)));
    const chosen = chosenGroups();
    const shown = (fields.search.value ? chosen.filter(hasMatch) : chosen).slice(0, GROUPS_COMPARED);
    const most = BARS[chosen.length > 1 ? "compared" : "alone"];
    const cards = shown.map((group) => {
      const [name, texts] = describe(group);
      const size = element("small", {}, `${number(texts)} ${texts === 1 ? "text" : "texts"}`);
      const charts = kindsOf(group).map((kind) => chart(kind, group, most));
      const title = element("h3", {}, element("bdi", {}, name), " ", size);
      return element("div", { class: "card" }, title, element("div", { class: "columns" }, ...charts));
    });
    section.querySelector(".groups").replaceChildren(...cards);
    const scope = `the top ${data.depth} of each list`;
    const which = shown.length < chosen.length ? `, for the ${shown.length} largest of ${chosen.length} groups` : "";
    section.querySelector(".status").textContent = fields.search.value
      ? `${shown.length ? "Matches" : "No match"} for “${fields.search.value}” among ${scope}.`
      : `Up to ${Math.min(most, data.depth)} are shown${which}. Search and download cover ${scope}.`;
  }

  connect(form, draw, () => {
    const rows = chosenGroups().flatMap((group) =>
      kindsOf(group).flatMap((kind) =>
        listed(kind, group)
          .filter(matcher(form))
          .sort(orders[fields.sort.value])
          .map((row) => [describe(group)[0], kind, row.text, row.n, row.count, row.times, row.z]),
      ),
    );
    download("ngrams.csv", [["group", "list", "ngram", "n", "count", "times", "z"], ...rows]);
  });
}

function showTerms(section, { columns, rates, rows }) {
  const form = section.querySelector("form");
  const all = rows.map(([text, n, place, filler, ...figures]) => ({ text, n, place, filler, figures }));
  const formats = columns.map((name, at) => {
    if (rates.includes(name) && name.endsWith("rate")) return (value) => `${number(100 * value, 2)}%`;
    const whole = !rates.includes(name) && all.every((row) => Number.isInteger(row.figures[at]));
    return (value) => number(value, whole ? 0 : 2);
  });
  const NAME = -1;
  let sortedBy = 1;
  let descending = true;

  const headings = ["N-gram", ...columns].map((name, place) => {
    const button = element("button", { class: "sort" }, element("bdi", {}, name));
    button.addEventListener("click", () => {
      descending = sortedBy === place - 1 ? !descending : place - 1 !== NAME;
      sortedBy = place - 1;
      draw();
    });
    return element("th", { scope: "col" }, button);
  });
  section.querySelector("thead").append(element("tr", {}, ...headings));

  function listed() {
    const sign = descending ? -1 : 1;
    const byFigure = ({ figures: { [sortedBy]: a } }, { figures: { [sortedBy]: b } }) =>
      (a === null) - (b === null) || sign * (a - b);
    const { n, filler } = form.elements;
    const own = all.filter((row) => row.n === Number(n.value) && (filler.checked || !row.filler)).filter(matcher(form));
    return own.sort(sortedBy === NAME ? (a, b) => sign * byName(a, b) : byFigure);
  }

  function draw() {
    const direction = descending ? "descending" : "ascending";
    headings.forEach((one, place) => one.setAttribute("aria-sort", place - 1 === sortedBy ? direction : "none"));
    const lines = listed().map((row) => {
      const cells = row.figures.map((value, at) => element("td", {}, value === null ? "–" : formats[at](value)));
      return element("tr", {}, ngramCell(row), ...cells);
    });
    section.querySelector("tbody").replaceChildren(...lines);
    section.querySelector(".status").textContent = `N-grams listed: ${number(lines.length)}`;
  }

  connect(form, draw, () =>
    download("figures.csv", [["ngram", ...columns], ...listed().map((row) => [row.text, ...row.figures])]),
  );
}

function showExamples(button) {
  const dialog = document.querySelector("dialog");
  const items = examples[button.dataset.examples].map(([before, match, after]) =>
    element("li", {}, element("p", { dir: "auto" }, before, element("mark", {}, match), after)),
  );
  dialog.querySelector("h3").replaceChildren(element("bdi", {}, button.textContent));
  dialog.querySelector("ul").replaceChildren(...(items.length ? items : ["No example was found."]));
  dialog.showModal();
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches(".ngram")) showExamples(target);
  else if (target.matches("dialog, dialog button")) document.querySelector("dialog").close();
  else if (target.matches("nav a")) {
    // In a notebook's frame, a link to a part would lead to the notebook's address.
    event.preventDefault();
    const part = document.querySelector(target.getAttribute("href"));
    part.tabIndex = -1;
    part.focus({ preventScroll: true });
    part.scrollIntoView();
  }
});

showSayings(document.getElementById("sayings"));
if (data.terms) showTerms(document.getElementById("terms"), data.terms);
