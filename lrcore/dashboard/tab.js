// The browser's half of tab.py. It runs whenever the server sends something new.

// sessionStorage belongs to one tab and outlives a reload. Where a browser refuses it, as some do
// inside another site's frame, the copy in memory still outlives a dropped connection.
function storage(pages) {
  // Several apps may share a host, each under its own path.
  const key = `lrcore:${location.pathname.replace(new RegExp(`(/(${pages.join("|")}))?/*$`), "")}`;
  return {
    read() {
      try {
        return { kept: window.lrcoreKept ?? sessionStorage.getItem(key), lasts: true };
      } catch {
        return { kept: window.lrcoreKept, lasts: false };
      }
    },
    write(kept) {
      window.lrcoreKept = kept;
      try {
        sessionStorage.removeItem(key); // if the new one is too large, the old one mustn't stay
        sessionStorage.setItem(key, kept);
      } catch {}
    },
  };
}

// How this document came to be here, which tells a link that was followed from a reload.
function arrival() {
  if (window.lrcoreKept) return "reconnected";
  if (window.top !== window) return "framed";
  return performance.getEntriesByType("navigation")[0]?.type === "navigate" ? "linked" : "returned";
}

// A download is built outside any run of the page, so only the browser sees that it failed.
function watchForFailures(rerun) {
  const seen = new WeakSet();
  setInterval(() => {
    for (const error of document.querySelectorAll('[data-testid="stDownloadButtonError"]')) {
      if (!seen.has(error)) rerun();
      seen.add(error);
    }
  }, 250);
}

async function until(isSo, milliseconds) {
  const deadline = performance.now() + milliseconds;
  do await new Promise((resolve) => setTimeout(resolve, 50));
  while (!isSo() && performance.now() < deadline);
  return isSo();
}

const isSettled = () => document.querySelector('[data-test-script-state="notRunning"]');
let typedAt = -Infinity;
let latestClick = null;

function noteTyping(event) {
  if (event.target.matches?.("input, textarea")) typedAt = performance.now();
}

// Leaving a text box for a download button starts a run, which the click would overtake: the file
// would lack what was typed, or be withdrawn. So the click waits for that run to begin and to end.
async function afterTheRun(event) {
  const holder = event.target.closest?.('[data-testid="stDownloadButton"]');
  if (!holder || !event.isTrusted || !event.target.closest("button")) return;
  event.stopPropagation();
  latestClick = event;
  const wasTyping = performance.now() - typedAt < 2000;
  if (wasTyping) await until(() => !isSettled(), 1000);
  const click = async () => {
    await until(isSettled, 10000);
    await until(isSettled, 10000); // the button is redrawn a moment after the run ends
    holder.querySelector("button").click();
  };
  await click();
  const isWithdrawn = () => holder.querySelector('[data-testid="stDownloadButtonError"]');
  if (wasTyping && (await until(isWithdrawn, 3000)) && latestClick === event) {
    await until(() => !isSettled(), 1000); // a failure starts a run too
    await click();
  }
}

// On a phone the sidebar covers the page that was just chosen in it.
function closeSidebar(event) {
  const isChoice = event.target.closest?.('[data-testid="stSidebarNavLink"]');
  if (isChoice && matchMedia("(max-width: 767px)").matches) {
    setTimeout(() => document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click());
  }
}

export default function ({ data, setTriggerValue }) {
  const tab = storage(data.pages);
  if (data.keep) tab.write(data.keep);
  else setTriggerValue("answer", { ...tab.read(), arrival: arrival() });

  if (!window.lrcoreRerun) {
    watchForFailures(() => window.lrcoreRerun());
    document.addEventListener("focusout", noteTyping, true);
    document.addEventListener("click", afterTheRun, true);
    document.addEventListener("click", closeSidebar, true);
  }
  window.lrcoreRerun = () => setTriggerValue("failed", true);
}
