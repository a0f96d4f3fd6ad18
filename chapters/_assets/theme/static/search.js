// Adapts Sphinx's search to this theme.

// An excerpt would show each formula twice (as MathML and as HTML), and the label of every fold.
const htmlToText = Search.htmlToText;
Search.htmlToText = (html, anchor) => {
  const page = new DOMParser().parseFromString(html, "text/html");
  page.querySelectorAll(".katex-html, summary, .notebook").forEach((node) => node.remove());
  return htmlToText(page.documentElement.outerHTML, anchor);
};
