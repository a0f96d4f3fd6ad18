// Given every page of the site in order, replace the open page's text with all of theirs.
async (pages) => {
  const LEFT_OUT = "details.quiet, .notebook, .headerlink, .editor, .toctree-wrapper, .katex-mathml";
  const prefixes = new Map(pages.map(({ address }, i) => [address, `page-${i}`]));

  // Ids and the short classes of formulas are unique only within a page, so each gets a prefix.
  function chapter({ address, html }) {
    const source = new DOMParser().parseFromString(html, "text/html");
    const article = document.createElement("article");
    const all = (selector) => article.querySelectorAll(selector);
    const id = (article.id = prefixes.get(address));
    const styles = source.querySelector("head style");
    styles.textContent = styles.textContent.replaceAll("#content", `#${id}`);
    article.append(styles, ...source.querySelector("main").children);
    article.classList.toggle("subpage", source.querySelector("#contents .toctree-l2.current") !== null);

    all(LEFT_OUT).forEach((part) => part.remove());
    all("details").forEach((fold) => (fold.open = true));
    all("[id]").forEach((part) => (part.id = `${id}-${part.id}`));
    for (const image of all("img")) {
      image.src = new URL(image.getAttribute("src"), address);
      image.loading = "eager";
    }
    for (const link of all("a[href]")) {
      const [page, fragment] = new URL(link.getAttribute("href"), address).href.split("#");
      if (prefixes.has(page)) link.href = `#${prefixes.get(page)}${fragment ? `-${fragment}` : ""}`;
      else if (page.startsWith("file:")) link.removeAttribute("href");
    }
    return article;
  }

  const chapters = pages.map(chapter);
  chapters[0].querySelector("h1").textContent = "Introduction"; // the cover has its title
  const entry = (article) =>
    `<li class="${article.className}"><a href="#${article.id}"><span>${article.querySelector("h1").innerHTML}</span>
     <span class="folio"></span></a></li>`;
  const front = document.createElement("article");
  document.title = document.querySelector(".bar .title").textContent;
  front.innerHTML = `<p class="cover"></p><h1>Contents</h1>
    <ol class="contents">${chapters.map(entry).join("")}</ol>`;
  front.firstChild.textContent = document.title;

  document.querySelector("head style").remove();
  document.querySelector("main").replaceChildren(front, ...chapters);
  await Promise.all([...document.images].map((image) => image.decode()));
  document.body.offsetHeight; // lays the book out, which starts loading its fonts
  await document.fonts.ready;
}
