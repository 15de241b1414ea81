"use strict";
const DATA = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

// All text reaches the page through text nodes.
function element(tag, attributes, ...children) {
  const made = Object.assign(document.createElement(tag), attributes);
  made.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

const hint = (...text) => element("p", { className: "hint" }, text);
const counted = (count, one, many = one + "s") => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const instant = (days) => new Date(Math.round(days * 86400) * 1000).toISOString().slice(0, 16).replace("T", " ");

// What is chosen on a page stands in its address, so that a view can be reloaded or shared.
const chosen = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

function addressWith(choices) {
  const address = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(choices)) value === "" ? address.delete(name) : address.set(name, value);
  return `#${address}`;
}

const remember = (choices) => history.replaceState(null, "", addressWith(choices));
