// The header, the task with its buttons, the joints and the notes.

import { button, byId, element, setList, setText } from "./dom.js";

/** Show a button for each action. Those of episodes go beside the instruction. */
export function showButtons(buttons, report) {
  const make = ({ key, action, label }) => {
    const node = button(label, () => report({ buttons: [key] }));
    node.dataset.action = action;
    return node;
  };
  const isOfRobot = ({ action }) => action === "stop" || action === "next_robot";
  setList(byId("robot-buttons"), buttons.filter(isOfRobot).reverse(), make);
  setList(byId("episode-buttons"), buttons.filter((each) => !isOfRobot(each)), make);
}

export function showState(state) {
  setText(byId("title"), state.title);
  const badges = [
    ["recording", state.is_recording && "● recording"],
    ...state.alerts.map((text) => ["alert", text]),
    state.click_move ? ["click-move", state.click_move] : ["mode", state.mode],
  ];
  setList(byId("badges"), badges.filter(([, text]) => text), ([kind, text]) =>
    element("span", `badge ${kind}`, text),
  );
  showTask(state);
  showNotes(state);
  showJoints(state.joints);
  setList(byId("base"), state.base, ([label, value]) => {
    const row = element("div", "row");
    row.append(element("span", "", label), element("b", "", value));
    return row;
  });
  byId("lidar").hidden = state.base.length === 0;
}

function showNotes({ notes, prompt }) {
  const lines = [...notes.map((text) => ["", text]), ["prompt", prompt]];
  setList(byId("notes"), lines.filter(([, text]) => text), ([kind, text]) =>
    element("p", kind, text),
  );
}

function showTask({ instruction, episodes, is_recording: isRecording }) {
  const buttons = [...byId("episode-buttons").children];
  byId("task").hidden = !instruction && buttons.length === 0;
  setText(byId("instruction"), instruction ?? "");
  setText(byId("episodes"), episodes === null ? "" : `${episodes} kept`);
  // A task's episodes begin with the first motion, and can be tried again or skipped at any time.
  const isByHand = buttons.some((node) => node.dataset.action === "start_episode");
  const isPossible = {
    start_episode: !isRecording,
    keep_episode: isRecording,
    discard_episode: isRecording || !isByHand,
    reset_scene: !isRecording || !isByHand,
  };
  for (const node of buttons) node.disabled = !isPossible[node.dataset.action];
}

function showJoints(joints) {
  setList(byId("gauges"), joints.map(({ name, unit }) => [name, unit]), ([name, unit]) => {
    const [row, bar] = [element("div"), element("div", "bar")];
    row.title = name;
    bar.append(element("i"));
    const label = element("span", "", name.replaceAll("_", " "));
    row.append(label, bar, element("b"), element("small", "", unit));
    return row;
  });
  joints.forEach(({ value, share, state, is_chosen: isChosen }, index) => {
    const row = byId("gauges").children[index];
    const isNewlyChosen = isChosen && !row.classList.contains("chosen");
    const className = `row ${state} ${isChosen ? "chosen" : ""}`;
    if (row.className !== className) row.className = className;
    row.querySelector("i").style.width = `${100 * share}%`;
    setText(row.querySelector("b"), value);
    // Only within the panel. On a phone, the keys must not move from under the finger.
    if (isNewlyChosen) {
      const panel = byId("joints");
      panel.scrollTop = row.offsetTop - panel.offsetTop - panel.clientHeight / 2;
    }
  });
}
