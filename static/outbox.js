// Answers wait here, across reloads, until the server says that it has committed them.
// Each has a storage key of its own, so two tabs never overwrite each other's.
export class Outbox {
  constructor(prefix) {
    this.prefix = prefix;
  }

  waiting() {
    return Object.keys(localStorage)
      .filter((name) => name.startsWith(this.prefix))
      .map((name) => JSON.parse(localStorage.getItem(name)))
      .filter(Boolean)
      .sort((a, b) => a.order - b.order);
  }

  add(answer) {
    // Not randomUUID, which a page served over plain HTTP does not have.
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const order = (this.waiting().at(-1)?.order ?? 0) + 1;
    localStorage.setItem(this.prefix + key, JSON.stringify({ ...answer, key, order }));
    return key;
  }

  remove(answer) {
    localStorage.removeItem(this.prefix + answer.key);
  }

  onChangeElsewhere(listener) {
    addEventListener("storage", ({ key, newValue }) => {
      if (key?.startsWith(this.prefix)) listener(JSON.parse(newValue));
    });
  }
}

const TROUBLES = { 0: "login", 403: "login", 404: "removed", 409: "login" };

// Resolves to the server's reply, or to {trouble} with the reason why there is none.
export async function post(url, body) {
  try {
    const response = await fetch(url, {
      method: "POST",
      // The cookie is read each time, because logging in again changes it.
      headers: { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] },
      body: JSON.stringify(body),
      redirect: "manual",
      signal: AbortSignal.timeout(30_000),
    });
    return response.ok ? await response.json() : { trouble: TROUBLES[response.status] ?? "server" };
  } catch {
    return { trouble: "offline" };
  }
}
