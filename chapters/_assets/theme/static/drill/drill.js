// The Drill page: one generated problem after another. Its address always leads back to the one on show.

import { classed, loadKatex, mathsField } from "../practice/field.js";
import { call, waiting } from "../practice/python.js";
import { element, showVerdict } from "../practice/result.js";
import { watch } from "../practice/store.js";
import { attemptsAt, levelFor, nextSkill, note, strength } from "./record.js";

const SMALLEST = 0.7; // of a formula's usual size
const SHORT = 28; // characters of LaTeX: such a formula is not broken across lines

const page = document.querySelector(".drill");
const find = (part) => page.querySelector(part);
const [topic, level, title, next] = [".topic", ".level", "#drill-title", ".next"].map(find);
const [hint, solution] = [".hint", ".solution"].map(find);
const skills = new Map([...topic.querySelectorAll("[data-section]")].map((option) => [option.value, option]));
let shown; // {id, problem, at, solved, isAided, isShown, isOver}, where `id` is [skill, level, seed]

// A problem's Markdown has only paragraphs, bold type and formulas.
function typeset(markdown) {
  const formula = (latex, displayMode) => {
    const node = element("span", latex);
    globalThis.katex?.render(latex, node, { displayMode, throwOnError: false });
    if (!displayMode && latex.length <= SHORT) node.firstElementChild?.classList.add("whole");
    return node;
  };
  // Punctuation moves into the formula before it, or a line could begin with a comma.
  const attached = (text) =>
    text.replace(/\$([^$]+)\$([,.;:?]?)/g, (all, latex, mark) => (mark ? `$${latex}\\text{${mark}}$` : all));
  const inline = (text) => attached(text).split("$").map((piece, k) => (k % 2 ? formula(piece, false) : piece));
  const prose = (text) =>
    text.split("**").flatMap((piece, k) => (k % 2 ? element("strong", ...inline(piece)) : inline(piece)));
  const paragraphs = (text) => text.split("\n\n").filter((one) => one.trim());
  return markdown
    .split("$$")
    .flatMap((piece, k) => (k % 2 ? formula(piece, true) : paragraphs(piece).map((one) => element("p", ...prose(one)))));
}

// A generated formula can be wider than a phone. It is set smaller while it stays legible, and then scrolls.
function fitFormulas() {
  for (const box of page.querySelectorAll(".katex-display")) {
    box.style.fontSize = "";
    const share = box.clientWidth / box.scrollWidth;
    if (share < 1) box.style.fontSize = `${Math.max(SMALLEST, share - 0.02)}em`;
  }
}

function record() {
  const { id, problem, at, solved, isAided, isShown } = shown;
  const isRight = solved.size === problem.parts.length && !isShown;
  note({ skill: id[0], level: id[1], at, score: isRight ? (isAided ? 0.5 : 1) : 0 });
}

// The focus moves on, so that Enter alone leads from one answer to the next problem.
function judged(place, { status }, part) {
  if (status === "inconclusive" || shown.isOver) return;
  if (status === "pass") shown.solved.add(place);
  else shown.isAided = true;
  shown.isOver = shown.solved.size === shown.problem.parts.length;
  record();
  if (status === "pass") (part.nextElementSibling?.querySelector("textarea, button") ?? next).focus();
}

function choices(options, judge, onVerdict) {
  const result = Object.assign(classed("result", "div"), { role: "status" });
  const buttons = options.map((option) => {
    const button = Object.assign(element("button", option), { ariaPressed: false });
    button.addEventListener("click", async () => {
      const verdict = await judge(option);
      for (const other of buttons) other.ariaPressed = other === button;
      showVerdict(result, verdict);
      onVerdict(verdict);
    });
    return button;
  });
  return [classed("stops", "div", ...buttons), result];
}

function partOf({ label, options, form }, place) {
  const mine = shown;
  const [asked] = typeset(label);
  asked.id = `drill-part-${place}`;
  if (form) asked.prepend(classed("form", "span", `${form[0].toUpperCase()}${form.slice(1)}: `));
  const part = Object.assign(element("div", asked), { role: "group" });
  part.setAttribute("aria-labelledby", asked.id);
  const ask = (name) => (text) => call(`posing.${name}`, [text, ...mine.id, place]);
  const onVerdict = (verdict) => mine === shown && judged(place, verdict, part);
  if (options.length) {
    part.append(...choices(options, ask("judge"), onVerdict));
    return part;
  }
  const field = mathsField({ label: asked, read: ask("read"), judge: ask("judge"), judged: onVerdict });
  field.area.enterKeyHint = "go";
  field.area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (field.area.value.trim()) field.check();
  });
  part.append(field.element);
  return part;
}

async function show(id) {
  const mine = (shown = { id, at: Date.now(), solved: new Set() });
  const [loading] = waiting();
  if (loading) title.replaceChildren(...waiting());
  const [problem] = await Promise.all([call("posing.pose", id), loadKatex()]);
  if (mine !== shown) return;
  if (!problem.parts) return title.replaceChildren(problem.hint);
  shown.problem = problem;
  title.textContent = `${skills.get(id[0]).text}, level ${id[1]}`;
  find(".statement").replaceChildren(...typeset(problem.statement));
  find(".parts").replaceChildren(...problem.parts.map(partOf));
  find(".note").textContent = "";
  hint.open = solution.open = false;
  fitFormulas();
  const settings = Object.entries({ topic: topic.value, level: level.value }).filter(([, value]) => value);
  history.replaceState(history.state, "", `?${new URLSearchParams([...settings, ["problem", id.join(".")]])}`);
}

function fresh() {
  const chosen = [...skills].filter(([name, { dataset }]) => [name, dataset.chapter, ""].includes(topic.value));
  const skill = nextSkill(chosen.map(([name]) => name), shown?.id[0]);
  return show([skill, Number(level.value) || levelFor(skill), Math.floor(1e9 * Math.random())]);
}

function unfold(fold, content, cost) {
  fold.addEventListener("toggle", () => {
    if (!fold.open || !shown?.problem) return;
    fold.lastElementChild.replaceChildren(...content());
    fitFormulas();
    if (!shown.isOver) cost();
  });
}

function sectionLink(skill) {
  const href = skills.get(skill).dataset.section.replace("#", ".html#");
  return element("p", Object.assign(element("a", "Read the section that teaches this"), { href }));
}

function recordLine([skill, { text }]) {
  const count = attemptsAt(skill).length;
  const bar = Object.assign(element("meter"), { value: strength(skill), low: 0.4, high: 0.7, optimum: 1, ariaLabel: text });
  const link = Object.assign(element("a", text), { href: `?topic=${skill}` });
  return element("li", link, ...(count ? [bar] : []), element("small", count ? `level ${levelFor(skill)}` : "not tried"));
}

unfold(hint, () => typeset(shown.problem.hint), () => (shown.isAided = true));
unfold(
  solution,
  () => [...typeset(shown.problem.solution), sectionLink(shown.id[0])],
  () => {
    shown.isShown = true;
    record();
  },
);
next.addEventListener("click", async () => {
  await fresh();
  title.focus({ preventScroll: true }); // a screen reader starts from the top
  page.querySelector(".problem").scrollIntoView({ block: "nearest" });
  if (matchMedia("(pointer: fine)").matches) find(".parts textarea")?.focus({ preventScroll: true });
});
for (const setting of [topic, level]) setting.addEventListener("change", fresh);
find(".share").addEventListener("click", async () => {
  const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  find(".note").textContent = copied ? "Copied. The link leads to this problem." : "Copy the link from the address bar.";
});
addEventListener("resize", fitFormulas);
document.fonts.addEventListener("loadingdone", fitFormulas);
watch(() => find(".record ul").replaceChildren(...[...skills].map(recordLine)));

const asked = new URLSearchParams(location.search);
for (const [name, setting] of Object.entries({ topic, level })) {
  setting.value = asked.get(name) ?? "";
  if (setting.selectedIndex < 0) setting.value = "";
}
const [, skill, ...numbers] = /^(.+)\.([123])\.(\d{1,9})$/.exec(asked.get("problem")) ?? [];
page.hidden = false;
if (skills.has(skill)) show([skill, ...numbers.map(Number)]);
else fresh();
