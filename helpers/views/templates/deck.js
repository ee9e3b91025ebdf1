const root = document.documentElement;
const slides = [...document.querySelectorAll(".slide")];
// A slide takes the first size at which it fits. If there is none, it scrolls at the last.
const SIZES = [1, 0.95, 0.9, 0.85, 0.8, 0.75, 0.9];
let at = 0;
let step = 0;

const parts = () => [...slides[at].querySelectorAll(".part")];
const lastStep = () => Math.max(...parts().map((part) => Number(part.dataset.step)));
const below = (slide) => slide.scrollHeight - slide.clientHeight - slide.scrollTop;

function fit() {
  const slide = slides[at];
  const full = Math.max(0.6, Math.min(innerWidth / 1280, innerHeight / 720));
  for (const size of SIZES) {
    slide.firstElementChild.style.zoom = full * size;
    slide.firstElementChild.style.maxWidth = `${1280 / size}px`;
    if (slide.scrollHeight <= slide.clientHeight) break;
  }
}

function reveal(count) {
  step = count;
  for (const part of parts()) part.classList.toggle("waiting", part.dataset.step > step);
}

function go(index, revealed = false) {
  slides[at].classList.remove("current");
  at = Math.max(0, Math.min(slides.length - 1, index));
  slides[at].classList.add("current");
  reveal(revealed ? lastStep() : 0);
  fit();
  slides[at].scrollTop = 0;
  slides[at].focus();
  document.getElementById("place").value = `${at + 1} / ${slides.length}`;
  history.replaceState(null, "", `#${at + 1}`);
}

// One key does everything, for the sake of a presenter's remote: scroll, reveal, then move on.
function forward() {
  const slide = slides[at];
  const hidden = slide.querySelector(".waiting");
  const unread = hidden ? hidden.getBoundingClientRect().top - slide.clientHeight : below(slide);
  if (unread > 12 && below(slide) > 1) {
    slide.scrollBy(0, 0.8 * slide.clientHeight);
  } else if (hidden) {
    reveal(step + 1);
    hidden.scrollIntoView({ block: "nearest" });
  } else if (at < slides.length - 1) {
    go(at + 1);
  }
}

function back() {
  if (slides[at].scrollTop > 0) slides[at].scrollBy(0, -0.8 * slides[at].clientHeight);
  else if (step > 0) reveal(step - 1);
  else if (at > 0) go(at - 1, true);
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
}

const KEYS = {
  arrowright: forward,
  pagedown: forward,
  " ": forward,
  arrowleft: back,
  pageup: back,
  home: () => go(0),
  end: () => go(slides.length - 1),
  t: switchTheme,
  f: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()),
};

addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  const pressesControl = event.key === " " && event.target.closest("button, summary");
  if (!action || pressesControl || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  (event.key === " " && event.shiftKey ? back : action)();
});
const followAddress = () => go((parseInt(location.hash.slice(1)) || 1) - 1);
addEventListener("hashchange", followAddress);
addEventListener("resize", fit);
addEventListener("load", fit); // Pictures have their size only now.
document.getElementById("next").onclick = forward;
document.getElementById("previous").onclick = back;
root.classList.add("live");
followAddress();
