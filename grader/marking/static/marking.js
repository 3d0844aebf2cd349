// Keys and clicks become requests, one at a time and in the order that they were made, so a marker can
// type ahead of the server. Each reply is a whole page, and the parts of it that differ are swapped in.

const OTHER_KEYS = { ArrowRight: "j", ArrowLeft: "k" };
const REFRESH_EVERY = 5000; // milliseconds, to show what other markers have done
const NO_REPLY = "No reply. Is the app still running? The marks that it showed as saved are safe, but no later one is.";

const find = (selector) => document.querySelector(selector);
const bar = () => find("[data-part=bar]");
const received = new Map([...document.querySelectorAll("[data-part]")].map((p) => [p.dataset.part, p.outerHTML]));
const tasks = [];
let isOutOfTouch = false;

async function enqueue(run, abandon = () => {}) {
  if (tasks.push({ run, abandon }) > 1) return;
  document.body.ariaBusy = "true";
  while (tasks.length) {
    try {
      await tasks[0].run();
      tasks.shift();
    } catch (error) {
      // The keys that wait were meant for a screen that never came.
      tell(error.message, true);
      for (const task of tasks.splice(0)) task.abandon(error.message);
    }
  }
  document.body.ariaBusy = "false";
}

function tell(message, failed = false) {
  const notice = Object.assign(find("#notice"), { textContent: message, className: failed ? "failed" : "passing" });
  for (const fading of notice.getAnimations()) fading.currentTime = 0;
}

async function request(address, body) {
  const response = await fetch(address, body && { method: "POST", body }).catch(() => {
    throw new Error(NO_REPLY);
  });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const notice = (page.querySelector("footer > #notice") ?? page.body).textContent;
  return { response, page, notice, isScreen: page.querySelector("[data-part]") !== null };
}

async function load(address, body) {
  const { response, page, notice, isScreen } = await request(address, body);
  if (isScreen) show(page);
  else if (response.ok) location.assign(response.url);
  if (!response.ok) throw new Error(notice);
  tell(notice);
}

async function refresh() {
  const wasOutOfTouch = isOutOfTouch;
  isOutOfTouch = true;
  const { page, notice, isScreen } = await request(bar().dataset.address);
  if (!isScreen) throw new Error(notice);
  isOutOfTouch = false;
  if (wasOutOfTouch) tell("");
  // A key that was pressed meanwhile must be checked against the mark that the marker saw.
  if (tasks.length === 1) show(page);
}

function show(page) {
  const { id, dataset } = document.activeElement;
  const panelTop = find("[data-part=panel]").scrollTop;
  for (const part of page.querySelectorAll("[data-part]")) {
    if (received.get(part.dataset.part) === part.outerHTML) continue;
    received.set(part.dataset.part, part.outerHTML);
    find(`[data-part=${part.dataset.part}]`).replaceWith(part);
    if (part.dataset.part === "work") scrollTo(0, 0);
  }
  find("[data-part=panel]").scrollTop = panelTop;
  document.title = page.title;
  history.replaceState(null, "", bar().dataset.address);
  if (document.activeElement === document.body) {
    (document.getElementById(id) ?? control(dataset.key) ?? find("[data-part=work]")).focus({ preventScroll: true });
  }
}

function control(key) {
  return key ? find(`[data-key="${CSS.escape(key)}"]`) : null;
}

async function press(element) {
  if (!element || element.disabled) return;
  if (element.dataset.post) await load(bar().dataset.address, new URLSearchParams(element.dataset.post));
  else if (element.dataset.go) await load(element.dataset.go);
  else location.assign(element.href);
}

// A dialog opens at once, so that what is typed next is text and not keys. It is filled in when its turn comes.
function ask(name, opener) {
  const dialog = find(`#${name}-dialog`).content.firstElementChild.cloneNode(true);
  const form = dialog.querySelector("form");
  const open = (message = "") => {
    dialog.querySelector("[role=alert]").textContent = message;
    if (!dialog.open) document.body.appendChild(dialog).showModal();
  };
  const close = () => {
    dialog.close();
    dialog.remove();
  };
  open();
  enqueue(() => {
    for (const [field, value] of new URLSearchParams(opener()?.dataset.fields)) {
      const input = form.elements.namedItem(field);
      const typed = input.value;
      input.value = value && typed ? `${value} ${typed}` : value || typed;
      if (!typed && input.matches("input:focus")) input.select();
    }
  }, open);
  dialog.querySelector("[data-close]").onclick = dialog.oncancel = close;
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !event.target.matches("textarea")) return;
    event.preventDefault();
    form.querySelector(".primary").click();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    close();
    enqueue(() => {
      const fields = new URLSearchParams(new FormData(form, event.submitter));
      fields.set("seen", bar().dataset.seen);
      return load(bar().dataset.address, fields);
    }, open);
  };
}

function keyOf(event) {
  if (event.ctrlKey || event.metaKey) return event.key === "z" ? "z" : "";
  if (event.altKey || (event.repeat && !(event.key in OTHER_KEYS))) return "";
  if (event.shiftKey && /^Digit/.test(event.code) && !/\d/.test(event.key)) return `⇧${event.code.at(-1)}`;
  return OTHER_KEYS[event.key] ?? (event.key.length === 1 ? event.key.toLowerCase().trim() : "");
}

document.addEventListener("keydown", (event) => {
  const key = keyOf(event);
  if (!key || event.target.closest("input, textarea, dialog")) return;
  if (control(key)) event.preventDefault();
  if (control(key)?.dataset.ask) ask(control(key).dataset.ask, () => control(key));
  else enqueue(() => press(control(key)));
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-post], [data-go], [data-ask]");
  if (!button) return;
  const current = () => document.getElementById(button.id) ?? control(button.dataset.key);
  if (button.dataset.ask) ask(button.dataset.ask, current);
  else enqueue(() => press(current()));
});

addEventListener("beforeunload", (event) => {
  if (tasks.length > 1) event.preventDefault();
});

if (bar()) {
  history.replaceState(null, "", bar().dataset.address);
  find("[data-part=work]").focus({ preventScroll: true });
  setInterval(() => {
    const isIdle = !tasks.length && !document.hidden && !find("dialog");
    if (isIdle) enqueue(refresh);
  }, REFRESH_EVERY);
}
