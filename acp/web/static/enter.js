// Keeps the key that the link has bought, where only this origin can read it, and drops the token from the address.

localStorage.setItem("key", document.querySelector("meta[name=key]")?.getAttribute("content") ?? "");
location.replace(`./${location.hash}`);
