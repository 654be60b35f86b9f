// The socket that brings the page's sections. It reconnects for as long as the page is open.

const SILENCE_MS = 10_000; // The server sends something each second.
const RETRY_MS = 2000;

let socket = null;
let timer = null;

/** Listens under the choices in `query`, in place of any earlier ones. */
export function connect(query, listener) {
  hangUp();
  socket = new WebSocket(new URL(`api/page?${query}`, location.href).href.replace(/^http/, "ws"));
  timer = setTimeout(lost, SILENCE_MS);
  socket.onclose = lost;
  socket.onmessage = ({ data }) => {
    clearTimeout(timer);
    timer = setTimeout(lost, SILENCE_MS);
    listener.onPage(JSON.parse(data));
  };

  function lost() {
    hangUp();
    listener.onLost();
    timer = setTimeout(connect, RETRY_MS, query, listener);
    // A socket cannot tell a refusal from an outage. The page asks for the new token.
    fetch("./", { signal: AbortSignal.timeout(RETRY_MS) }).then(
      ({ status }) => status === 401 && location.reload(),
      () => {},
    );
  }
}

function hangUp() {
  clearTimeout(timer);
  if (!socket) return;
  socket.onclose = socket.onmessage = null;
  socket.close();
}
