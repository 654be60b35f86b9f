// The push stream, which reconnects for as long as the page is open.

const SILENCE_MS = 10_000; // The server sends a summary each second.
const RETRY_MS = 2000;

export function connect(listener) {
  const socket = new WebSocket(new URL("api/stream", location.href).href.replace(/^http/, "ws"));
  let watchdog = setTimeout(lost, SILENCE_MS);

  socket.onclose = lost;
  socket.onmessage = async ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lost, SILENCE_MS);
    if (typeof data === "string") return listener.onSummary(JSON.parse(data));
    const unzipped = data.stream().pipeThrough(new DecompressionStream("gzip"));
    listener.onSeries(await new Response(unzipped).json());
  };

  function lost() {
    clearTimeout(watchdog);
    socket.onclose = socket.onmessage = null;
    socket.close();
    listener.onLost();
    setTimeout(connect, RETRY_MS, listener);
    // A socket cannot tell a refusal from an outage. The page asks for the new token.
    fetch("./", { signal: AbortSignal.timeout(RETRY_MS) }).then(
      ({ status }) => status === 401 && location.reload(),
      () => {},
    );
  }
}
