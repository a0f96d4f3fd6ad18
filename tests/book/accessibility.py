"""What axe-core finds on a page, without showing it the same thing a thousand times."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"

# Formulas are nine tenths of a page's elements, and KaTeX builds them all alike. So the first stays,
# and each other becomes one element, with its size and its text.
SHRINK_FORMULAS = """() => {
  const formulas = [...document.querySelectorAll(".katex")].slice(1);
  const sizes = formulas.map((formula) => {
    const { width, height } = formula.getBoundingClientRect();
    return `width: ${Math.max(width, formula.scrollWidth)}px; height: ${height}px`;
  });
  formulas.forEach((formula, i) => {
    Object.assign(formula, { role: "math", ariaLabel: formula.textContent });
    formula.style = `display: inline-block; ${sizes[i]}`;
    formula.replaceChildren();
  });
}"""
# Contrast is axe's slowest rule, so of the texts that look alike it gets only the longest.
MARK_SAMPLES = """() => {
  const grounds = (element) => {
    if (!element) return [];
    const { backgroundColor, opacity } = getComputedStyle(element);
    return [backgroundColor, opacity, ...grounds(element.parentElement)];
  };
  const look = (element) => {
    const { color, fontSize, fontWeight } = getComputedStyle(element);
    return [element.tagName, color, fontSize, fontWeight, ...new Set(grounds(element))].join();
  };
  const longest = new Map();
  for (const element of document.body.querySelectorAll("*")) {
    const texts = [...element.childNodes].filter((node) => node instanceof Text);
    const { length } = texts.map(({ data }) => data.trim()).join("");
    const key = length && element.checkVisibility() && look(element);
    if (key && length > (longest.get(key)?.length ?? 0)) longest.set(key, { element, length });
  }
  longest.forEach(({ element }) => (element.dataset.sample = ""));
}"""
SERIOUS = """async (only) => {
  const contrast = { id: "color-contrast", selector: "[data-sample], input, select, textarea" };
  axe.configure({ rules: [contrast, { id: "region", enabled: false }] });  // slow, never serious
  const options = { resultTypes: ["violations"], ...(only && { runOnly: only }) };
  const { violations } = await axe.run(options);
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}"""
# The rules whose verdict on an element depends on the colours or on the width.
VISUAL = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]


def prepare(page):
    page.evaluate(SHRINK_FORMULAS)
    page.add_script_tag(path=AXE)


def serious_faults(page, rules=None):
    """By these rules, or else by all."""
    page.evaluate(MARK_SAMPLES)
    return page.evaluate(SERIOUS, rules)
