// Python, off the page's thread so that it can be stopped. It answers each message with a verdict.

import { loadPyodide } from "../python/pyodide.mjs";

const file = (name) => new URL(`../python/${name}`, import.meta.url).href;

// Said at once, because Pyodide waits for ever for some files that fail to arrive.
function giveUp(error) {
  postMessage({ failed: true });
  throw error;
}

// Pyodide reports no progress of its own, so count what passes through fetch.
function reportDownloads(total) {
  const plainFetch = fetch;
  let received = 0;
  const write = (chunk) => postMessage({ progress: (received += chunk.length) / total });
  self.fetch = async (...request) => {
    const response = await plainFetch(...request).catch(giveUp);
    if (!response.ok) giveUp(new Error(`${response.url}: ${response.status}`));
    response.clone().body.pipeTo(new WritableStream({ write })).catch(giveUp);
    return response;
  };
}

async function start() {
  const fresh = { cache: "no-cache" }; // these two change with the book
  const { numpy, bytes } = await (await fetch(file("manifest.json"), fresh)).json();
  reportDownloads(bytes);
  const [python, library] = await Promise.all([
    loadPyodide({ indexURL: file(""), packages: [file(numpy)] }),
    fetch(file("library.zip"), fresh).then((response) => response.arrayBuffer()),
  ]);
  python.unpackArchive(library, "zip");
  const judge = python.pyimport("attempt").judge_for_page;
  // NumPy imports some parts on first use, which should not count against the reader's time.
  judge("", "check_gradient(lambda w: w @ w, lambda w: w, np.ones(2))");
  return judge;
}

const judge = await start().catch(giveUp);
onmessage = ({ data }) => postMessage({ verdict: JSON.parse(judge(data.code, data.check)) });
postMessage({ ready: true });
