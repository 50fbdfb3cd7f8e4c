// The connection to the server, which comes back by itself.

const RETRY_MS = 500;
const GIVE_UP_MS = 8000; // longer than the server waits for a simulator that does not answer
const GOING_AWAY = 1001;
const NEWLINE = 10;

export class Link {
  #name = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #socket;
  #heardAt = 0;
  #show;
  /** Why there is no connection, or null while there is one. */
  problem = "Connecting";

  /** `show(message, jpeg)` may be asynchronous. The stream's next message comes once it is done. */
  constructor(show) {
    this.#show = show;
    this.#connect();
    setInterval(() => this.silence > GIVE_UP_MS && this.#connect(), RETRY_MS);
  }

  /** Milliseconds since the server was last heard. */
  get silence() {
    return performance.now() - this.#heardAt;
  }

  send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  #connect() {
    const url = new URL(`socket?${this.#name}`, location.href);
    url.protocol = "ws:";
    this.#socket?.close();
    const socket = (this.#socket = new WebSocket(url));
    this.#heardAt = performance.now();
    this.problem ??= "Reconnecting";
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => socket === this.#socket && this.#receive(data);
    socket.onclose = ({ code, reason }) => {
      if (socket !== this.#socket) return;
      this.problem = code === GOING_AWAY ? "Teleop has ended" : reason || this.problem;
      this.problem ??= "Reconnecting";
      setTimeout(() => socket === this.#socket && this.#connect(), RETRY_MS);
    };
  }

  async #receive(data) {
    this.#heardAt = performance.now();
    this.problem = null;
    let jpeg;
    if (typeof data !== "string") {
      const bytes = new Uint8Array(data);
      const end = bytes.indexOf(NEWLINE);
      jpeg = new Blob([bytes.subarray(end + 1)], { type: "image/jpeg" });
      data = new TextDecoder().decode(bytes.subarray(0, end));
    }
    const message = JSON.parse(data);
    try {
      await this.#show(message, jpeg);
    } finally {
      this.send({ type: "ack", stream: message.stream });
    }
  }
}
