// Streamlit marks a failed upload in red, and hides a status code in a tooltip. This says why, under the uploader.

const CUT_OFF = "The connection to the server was lost. Choose the file again.";
const REASONS = {
  400: "The server no longer knows this page. Reload it, and choose the file again.",
  403: "Your sign-in or this page has expired. Reload it, and choose the file again.",
  413: "The file is larger than this server, or the proxy in front of it, accepts.",
  502: CUT_OFF,
  503: CUT_OFF,
  504: CUT_OFF,
  507: "The server's disk has no room for the file. Tell whoever runs the server.",
};

function reason(error) {
  const status = error.match(/status code (\d+)$/)?.[1];
  if (status) return REASONS[status] ?? `The server could not take the file (status ${status}).`;
  if (/Network Error$/.test(error)) return CUT_OFF;
  if (/files are not allowed/.test(error)) return "This kind of file can't be read here.";
  // Such as the limit on a file's size, which is in words already.
  return error.replace(/^Error: /, "");
}

function explain(uploader) {
  const files = [...uploader.querySelectorAll('[data-testid="stFileChip"]')];
  const errors = files.map((file) => file.querySelector('[role="alert"]'));
  for (const each of errors) each?.setAttribute("aria-hidden", "true");
  // A file that failed stays listed before the next one.
  const error = errors.at(-1);
  let line = uploader.querySelector(".mm-upload-failure");
  if (!error) {
    line?.remove();
    return;
  }
  if (!line) {
    line = Object.assign(document.createElement("p"), { className: "mm-warning mm-upload-failure", role: "alert" });
    line.style.margin = "0.4rem 0 0";
    uploader.append(line);
  }
  const text = `The upload failed. ${reason(error.textContent)}`;
  if (line.textContent !== text) line.textContent = text;
}

new MutationObserver(() => document.querySelectorAll('[data-testid="stFileUploader"]').forEach(explain)).observe(
  document.body,
  { childList: true, subtree: true },
);
