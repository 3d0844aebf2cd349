// Turns a filled-in quiz sheet into answers.yaml. Nothing leaves the browser.
"use strict";

const all = (root, selector) => [...root.querySelectorAll(selector)];
const isTick = (field) => field.type === "checkbox" || field.type === "radio";

// A round of k-means in the layout of an answers file, or no lines if it was left empty.
function roundLines(round) {
  const clusters = all(round, "[data-points]").map((field) => field.value.trim());
  const centres = all(round, "[data-centre]").map((field) => field.value.trim()).filter(Boolean);
  if (!clusters.some(Boolean) && !centres.length) return [];
  return [
    "- clusters:",
    ...clusters.map((points) => `    - ${points || "empty"}`),
    "  centers:",
    ...centres.map((centre) => `    - ${centre}`),
  ];
}

function answerText(question) {
  const box = question.querySelector("textarea");
  if (box) return box.value.replace(/^\s*\n/, "").trimEnd();
  const rounds = all(question, ".round");
  if (rounds.length) return rounds.flatMap(roundLines).join("\n");
  return all(question, "input:checked").map((field) => field.value).join(", ");
}

// Each answer is a block of text, so that nothing in it can be taken for another answer.
function answersFile(sheet) {
  const entries = all(sheet, "[data-problem]").map((question) => {
    const text = answerText(question);
    const block = text ? ` |\n${text.replace(/^/gm, "  ")}` : "";
    return `${question.dataset.problem}:${block}\n`;
  });
  return [sheet.dataset.header, ...entries].join("\n");
}

function save(sheet) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([answersFile(sheet)], { type: "application/yaml" }));
  link.download = "answers.yaml";
  link.click();
  delete sheet.dataset.unsaved;

  const questions = all(sheet, "[data-problem]");
  const blank = questions.flatMap((question, at) => (answerText(question) ? [] : [at + 1]));
  const state = blank.length ? `Still blank: question ${blank.join(", ")}.` : "Every question has an answer.";
  sheet.querySelector("[role=status]").textContent = `Look for answers.yaml in your downloads. ${state}`;
}

function addRound(question) {
  const rounds = all(question, ".round");
  const added = rounds.at(-1).cloneNode(true);
  added.querySelector("legend").textContent = `Round ${rounds.length + 1}`;
  for (const field of all(added, "input")) field.value = "";
  rounds.at(-1).after(added);
  return added;
}

// A draft survives a reload. It goes when the tab closes, since the next student may use this computer.
const draftName = (sheet, question) => [location.pathname, sheet.dataset.header, question.dataset.problem].join("\n");

function keepDraft(sheet, question) {
  const values = all(question, "input, textarea").map((field) => (isTick(field) ? field.checked : field.value));
  sessionStorage.setItem(draftName(sheet, question), JSON.stringify(values));
}

function restoreDraft(sheet, question) {
  const values = JSON.parse(sessionStorage.getItem(draftName(sheet, question))) ?? [];
  while (question.querySelector(".round") && all(question, "input").length < values.length) addRound(question);
  all(question, "input, textarea").slice(0, values.length).forEach((field, at) => {
    field[isTick(field) ? "checked" : "value"] = values[at];
  });
  if (values.some(Boolean)) sheet.dataset.unsaved = "";
}

// Long lines of code scroll, and a keyboard must be able to reach them.
for (const code of all(document, ".prompt pre")) code.tabIndex = 0;

const sheets = all(document, "form.sheet");
for (const sheet of sheets) {
  sheet.addEventListener("submit", (event) => event.preventDefault());
  sheet.addEventListener("click", ({ target }) => {
    if (target.matches("[data-save]")) save(sheet);
    if (target.matches("[data-add-round]")) addRound(target.closest("[data-problem]")).querySelector("input").focus();
  });
  sheet.addEventListener("input", ({ target }) => {
    sheet.dataset.unsaved = "";
    sheet.querySelector("[role=status]").textContent = "";
    keepDraft(sheet, target.closest("[data-problem]"));
  });
}
addEventListener("beforeunload", (event) => {
  if (document.querySelector("[data-unsaved]")) event.preventDefault();
});
// This comes last, because a browser that forbids storage stops the script here.
for (const sheet of sheets) {
  for (const question of all(sheet, "[data-problem]")) restoreDraft(sheet, question);
}
