// Bring each practice box to life, and remember its code and its tick.

import { makeEditor, replaceAll } from "./editing.js";
import { isReady, judge, progress, start } from "./python.js";
import { showVerdict, showWaiting } from "./result.js";

// Under the book's own address, since several books may share a host.
const BOOK = new URL(".", import.meta.url).pathname;
const key = (box) => BOOK + box.id;

function hasPractised() {
  try {
    return Object.keys(localStorage).some((name) => name.startsWith(BOOK));
  } catch {
    return false;
  }
}

function recall(box) {
  try {
    return JSON.parse(localStorage.getItem(key(box))) ?? {};
  } catch {
    return {};
  }
}

function remember(box, state) {
  try {
    if (state) localStorage.setItem(key(box), JSON.stringify(state));
    else localStorage.removeItem(key(box));
  } catch {
    // Storage is blocked or full: the work lasts for this page.
  }
}

function enliven(box) {
  const [editor, area, result] = [".editor", "textarea", ".result"].map((part) =>
    box.querySelector(part),
  );
  const tick = (passed) => box.classList.toggle("solved", passed === true);
  const save = () => remember(box, { code: area.value, passed: box.matches(".solved") });
  let pending = null; // the code being judged

  async function check() {
    if (pending?.code === area.value) return;
    const mine = (pending = { code: area.value });
    if (isReady()) showWaiting(result, "Checking…");
    else showWaiting(result, "Loading Python…", progress());
    const verdict = await judge(mine.code, editor.dataset.check);
    if (pending !== mine) return;
    pending = null;
    if (area.value !== mine.code && verdict.status === "pass") return check(); // edited meanwhile
    showVerdict(result, verdict);
    tick(verdict.status === "pass");
    save();
  }

  function reset({ currentTarget }) {
    pending = null;
    replaceAll(area, area.defaultValue);
    currentTarget.focus(); // keeps a phone's keyboard down
    showWaiting(result);
    tick(false);
    remember(box, null);
  }

  // A hint stays while the reader acts on it, but "Correct." is true only of the code it judged.
  function edited() {
    if (result.dataset.verdict === "pass") showWaiting(result);
    tick(false);
    save();
  }

  const { code, passed } = recall(box);
  area.value = code ?? area.defaultValue;
  tick(passed);
  makeEditor(area);
  area.addEventListener("input", edited);
  // Python loads while the reader thinks. Not on focus, which someone tabbing past would give.
  for (const sign of ["click", "beforeinput"]) area.addEventListener(sign, start, { once: true });
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    check();
  });
  box.querySelector(".run").addEventListener("click", check);
  box.querySelector(".reset").addEventListener("click", reset);
  editor.hidden = false;
}

const boxes = document.querySelectorAll(".practice");
boxes.forEach(enliven);

// Someone who has used a box in this book has Python in their cache, and will probably want it again.
if (hasPractised()) {
  const sight = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    sight.disconnect();
    start();
  });
  boxes.forEach((box) => sight.observe(box));
}
