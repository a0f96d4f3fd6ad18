// Adapts Sphinx's search to this theme.

Documentation.addTranslations({
  locale: "en",
  plural_expr: "n != 1",
  messages: {
    "Your search did not match any documents. Please make sure that all words are spelled correctly and that you've selected enough categories.":
      "No page has all of those words.",
    "Search finished, found ${resultCount} page(s) matching the search query.": "These have all of those words.",
  },
});

// An excerpt would show each formula twice (as MathML and as HTML), and the code of every check.
const UNQUOTED = ".katex-html, details.quiet, summary, .editor, .unavailable, .headerlink";

// Sphinx finds pages, and a chapter is long. Of its sections, this has the most of the words, and
// among equals is densest in the one that it has least.
function bestSection(page, words) {
  const score = (section) => {
    const text = section.textContent.toLowerCase();
    const counts = words.map((word) => text.split(word).length - 1);
    return counts.filter(Boolean).length + Math.min(...counts) / text.length;
  };
  const sections = [...page.querySelectorAll("main > section > section")].filter(score);
  return sections.sort((a, b) => score(b) - score(a))[0];
}

const summarise = Search.makeSearchSummary;
Search.makeSearchSummary = (html, stems, anchor) => {
  const words = [...stems].map((stem) => stem.replace(/\Bi$/, "")); // Cholesky's stem is "choleski"
  const page = new DOMParser().parseFromString(html, "text/html");
  page.querySelectorAll(UNQUOTED).forEach((node) => node.remove());
  const section = anchor ? null : bestSection(page, words);
  const summary = summarise(page.documentElement.outerHTML, words, section ? `#${section.id}` : anchor);
  // The summary is beside its link only once it has been returned.
  queueMicrotask(() => {
    const link = summary?.parentNode.querySelector("a");
    if (section) {
      link.hash = section.id;
      link.append(` > ${section.querySelector("h2").textContent}`);
    }
    // Sphinx may have found the same section by its title.
    const same = [...document.querySelectorAll("ul.search a")].filter((a) => a.href === link?.href);
    same[1]?.closest("li").remove();
  });
  return summary;
};
