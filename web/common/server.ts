// Where this server is, as the browser sees it: with any sub-path, and no slash at the end.
export const serverUrl = new URL('.', location.href).href.slice(0, -1);
