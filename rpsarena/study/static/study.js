// The server holds all state. This page sends an action, and shows the view that comes back.
const RESULT_MILLISECONDS = 500; // also the longest interval of a double click
const RETRY_MILLISECONDS = 1000;
const REQUEST_TIMEOUT_MILLISECONDS = 30_000;
const LINK_PARAMETERS = ["STUDY_ID", "SESSION_ID"]; // Prolific's

const getElement = (id) => document.getElementById(id);
const { text, participantParameter, clockSeconds, warningSeconds } = JSON.parse(getElement("settings").textContent);
const query = new URLSearchParams(location.search);
const participant = query.get(participantParameter);
const moveButtons = [...document.querySelectorAll("[data-move]")];
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let view = {};
let isBusy = false;
let focusedButton = null;
let roundStartTime = null; // while a move is awaited

function formatText(key, values) {
  const names = { ...values, move: text[values.move], bot_move: text[values.bot_move], outcome: text[values.outcome] };
  return text[key].replace(/\{(\w+)\}/g, (placeholder, name) => names[name] ?? placeholder);
}

function showError(key) {
  getElement("error").hidden = !key;
  getElement("error").textContent = key ? text[key] : "";
}

function showScreen(id) {
  const screen = getElement(id);
  if (!screen.hidden) return;
  for (const other of document.querySelectorAll("main > :not(#error)")) other.hidden = other !== screen;
  screen.querySelector("h1").focus();
}

// Return the next view, or null if the id is rejected. A repeated action has no effect, so it is safe to retry.
async function sendAction(action) {
  const linkParameters = Object.fromEntries([...query].filter(([name]) => LINK_PARAMETERS.includes(name)));
  const body = JSON.stringify({ participant, link_parameters: linkParameters, ...action });
  for (;;) {
    try {
      const response = await fetch("action", {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body,
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MILLISECONDS),
      });
      const result = await response.json();
      showError(result.error);
      if (response.ok) return result;
      if (response.status < 429) return null;
    } catch {
      showError("reconnecting");
    }
    await sleep(RETRY_MILLISECONDS);
  }
}

async function performAction(action) {
  if (isBusy) return;
  isBusy = true;
  const nextView = await sendAction(action);
  if (nextView && action.move) {
    drawLastRound(nextView.last);
    await sleep(RESULT_MILLISECONDS);
  }
  isBusy = false;
  if (!nextView) return showScreen("identify");
  view = nextView;
  getElement("withdraw").hidden = !view.can_withdraw;
  showScreen(view.stage);
  ({ question: drawQuestion, game: startRound, finished: drawResult })[view.stage]?.();
}

function drawQuestion() {
  const isAmount = "move" in view;
  getElement("question-heading").textContent = formatText("question_heading", view);
  getElement("amount-form").hidden = !isAmount;
  getElement("opponent-form").hidden = isAmount;
  getElement("hint").textContent = view.was_wrong ? formatText(isAmount ? "amount_hint" : "opponent_hint", view) : "";
  getElement("amount-question").textContent = isAmount ? formatText("amount_question", view) : "";
  getElement("amount").value = "";
  getElement("amount").blur(); // so that a screen reader reads the new question
  getElement(isAmount ? "amount" : "question-heading").focus();
}

function drawLastRound(last) {
  getElement("points").textContent = last?.points ?? 0;
  if (!last) return;
  getElement("move").textContent = text[last.move];
  getElement("bot-move").textContent = text[last.bot_move];
  getElement("outcome").textContent = `${text[last.outcome]}: +${last.round_points}`;
}

function startRound() {
  drawLastRound(view.last);
  const heading = formatText("round", view);
  for (const element of document.querySelectorAll(".round")) element.textContent = heading;
  getElement("announcement").textContent = `${view.last ? formatText("announcement", view.last) : ""} ${heading}`;
  for (const button of moveButtons) button.disabled = false;
  focusedButton?.focus(); // disabling it took its focus
  roundStartTime = performance.now();
  drawClock();
}

function drawClock() {
  if (view.stage !== "game") return;
  const seconds = (performance.now() - roundStartTime) / 1000;
  const colour =
    roundStartTime === null ? "blue" : seconds < warningSeconds ? "green" : seconds < clockSeconds ? "yellow" : "red";
  getElement("clock").className = colour;
  getElement("clock-label").textContent = { blue: text.decided, red: text.time_up }[colour] ?? text.time_left;
  getElement("seconds").textContent = colour === "blue" ? "" : Math.max(0, Math.ceil(clockSeconds - seconds));
}

function playMove(move, event) {
  if (view.stage !== "game" || roundStartTime === null || isBusy) return;
  const seconds = Math.max(0, event.timeStamp - roundStartTime) / 1000;
  roundStartTime = null;
  focusedButton = moveButtons.find((button) => button === document.activeElement);
  for (const button of moveButtons) button.disabled = true;
  drawClock();
  performAction({ action: "move", number: view.number, move, seconds });
}

function drawResult() {
  getElement("result").textContent = formatText("result", view);
  getElement("payment").hidden = !view.payout;
  getElement("payout").textContent = formatText("payout", view);
  getElement("completion-code").textContent = view.completion_code;
  getElement("completion-link").hidden = !view.completion_url;
  getElement("completion-link").href = view.completion_url ?? "";
  getElement("analysis").hidden = !view.patterns;
  const sentences = view.patterns?.length ? view.patterns : [text.no_patterns];
  getElement("patterns").replaceChildren(
    ...sentences.map((sentence) => Object.assign(document.createElement("li"), { textContent: sentence })),
  );
}

const submitAnswer = (answer) => performAction({ action: "answer", number: view.number, answer });
getElement("agree").onclick = () => performAction({ action: "consent" });
getElement("decline").onclick = () => showScreen("declined");
getElement("start").onclick = () => performAction({ action: "start" });
getElement("withdraw").onclick = () => getElement("withdraw-dialog").showModal();
getElement("withdraw-confirm").onclick = async () => {
  while (isBusy) await sleep(100);
  performAction({ action: "withdraw" });
};
getElement("amount-form").onsubmit = (event) => {
  event.preventDefault();
  submitAnswer(getElement("amount").value);
};
for (const button of document.querySelectorAll("[data-answer]")) button.onclick = () => submitAnswer(button.dataset.answer);
for (const button of moveButtons) button.onclick = (event) => playMove(button.dataset.move, event);
document.addEventListener("keydown", (event) => {
  if (view.stage !== "game" || getElement("withdraw-dialog").open) return;
  // A held Enter would otherwise click the focused move in every round.
  if (event.repeat) return event.key === "Tab" || event.preventDefault();
  const move = "RPS"[[...text.keys.toLowerCase()].indexOf(event.key.toLowerCase())];
  if (move && !(event.ctrlKey || event.metaKey || event.altKey)) playMove(move, event);
});
setInterval(drawClock, 200);

if (participant) performAction({ action: "state" });
else showScreen("identify");
