// Each stage has three steps: show its pairings, play them, and show their results.
const STAGE_MILLISECONDS = 10_000;
const BAR_COLOURS = ["#8fc1ef", "#f8b578"];
const { pairings, roundCount } = JSON.parse(document.getElementById("data").textContent);
const [heading, progress, container, button] = ["heading", "progress", "pairings", "next"].map(
  (id) => document.getElementById(id),
);
const stages = [...Map.groupBy(pairings, (pairing) => pairing.stage).values()];
const getWinnerSide = (pairing) => (pairing.leads.at(-1) >= 0 ? 0 : 1);
let animationFrame;

function setButton(label, action) {
  button.textContent = label;
  button.onclick = action;
}

function showStage(stageIndex) {
  heading.textContent = stages[stageIndex][0].stage;
  progress.textContent = `${roundCount.toLocaleString("en")} rounds`;
  container.replaceChildren();
  for (const pairing of stages[stageIndex]) {
    pairing.element = document.getElementById("pairing").content.firstChild.cloneNode(true);
    pairing.element.querySelectorAll(".side").forEach((element, side) => {
      element.textContent = pairing.names[side];
      element.dataset.seed = pairing.seeds[side];
    });
    container.append(pairing.element);
  }
  setButton("Play", () => playStage(stageIndex));
}

function drawLeads(stageIndex, fraction) {
  for (const pairing of stages[stageIndex]) {
    const leads = pairing.leads.slice(0, Math.max(1, Math.round(fraction * pairing.leads.length)));
    const lead = leads.at(-1);
    // The scale follows the rounds so far, since one that fits the end would reveal it.
    const width = (50 * Math.abs(lead)) / Math.max(2 * Math.sqrt(roundCount), ...leads.map(Math.abs));
    Object.assign(pairing.element.querySelector(".bar").style, {
      left: `${lead > 0 ? 50 - width : 50}%`,
      width: `${width}%`,
      background: BAR_COLOURS[lead > 0 ? 0 : 1],
    });
    const size = Math.abs(lead).toLocaleString("en");
    pairing.element.querySelector(".lead").textContent = lead > 0 ? `‹ ${size}` : lead < 0 ? `${size} ›` : size;
  }
  const counts = [Math.round(fraction * roundCount), roundCount].map((count) => count.toLocaleString("en"));
  progress.textContent = `Round ${counts.join(" of ")}`;
}

function playStage(stageIndex) {
  const startTime = performance.now();
  function drawFrame() {
    const fraction = (performance.now() - startTime) / STAGE_MILLISECONDS;
    if (fraction >= 1) return finishStage(stageIndex);
    drawLeads(stageIndex, fraction);
    animationFrame = requestAnimationFrame(drawFrame);
  }
  setButton("Skip", () => finishStage(stageIndex));
  drawFrame();
}

function finishStage(stageIndex) {
  cancelAnimationFrame(animationFrame);
  drawLeads(stageIndex, 1);
  for (const pairing of stages[stageIndex]) {
    pairing.element.querySelectorAll(".side").forEach((element, side) => {
      element.classList.add(side === getWinnerSide(pairing) ? "winner" : "loser");
    });
  }
  if (stageIndex + 1 < stages.length) return setButton("Next", () => showStage(stageIndex + 1));
  heading.textContent = `The winner is ${pairings.at(-1).names[getWinnerSide(pairings.at(-1))]}`;
  setButton("Start again", () => showStage(0));
}

// A presenter's remote sends these keys.
document.addEventListener("keydown", (event) => {
  if (["ArrowRight", "PageDown"].includes(event.key) && !event.repeat) button.click();
});
showStage(0);
