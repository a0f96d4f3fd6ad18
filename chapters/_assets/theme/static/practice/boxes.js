// Bring each practice box to life, and remember its code and its tick.

import { makeEditor, replaceAll } from "./editing.js";
import { isReady, judge, progress, start } from "./python.js";
import { showVerdict, showWaiting } from "./result.js";

// Under the book's own address, since several books may share a host.
const key = (box) => `${new URL(".", import.meta.url).pathname}${box.id}`;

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

  const { code, passed } = recall(box);
  area.value = code ?? area.defaultValue;
  tick(passed);
  makeEditor(area);
  area.addEventListener("input", save);
  area.addEventListener("beforeinput", start, { once: true }); // it loads while the reader types
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    check();
  });
  box.querySelector(".run").addEventListener("click", check);
  box.querySelector(".reset").addEventListener("click", reset);
  editor.hidden = false;
}

document.querySelectorAll(".practice").forEach(enliven);
