import { auditPage } from "./audit.js";
import { byId } from "./dom.js";
import { listPage } from "./list.js";
import { mockupPage } from "./mockup.js";
import { reviewPage } from "./review.js";

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function applyScheme() {
  root.dataset.scheme = localStorage.getItem("scheme") ?? (systemIsDark.matches ? "dark" : "light");
  byId("scheme").textContent = root.dataset.scheme === "dark" ? "Light mode" : "Dark mode";
}

byId("scheme").addEventListener("click", () => {
  const wantsDark = root.dataset.scheme !== "dark";
  if (wantsDark === systemIsDark.matches) localStorage.removeItem("scheme");
  else localStorage.setItem("scheme", wantsDark ? "dark" : "light");
  applyScheme();
});
systemIsDark.addEventListener("change", applyScheme);
applyScheme();

const [, section, name] = location.pathname.split("/");
document.querySelector(`nav a[href="/${section}"]`)?.setAttribute("aria-current", "page");
if (section === "review") reviewPage(byId("main"));
else if (section === "audit") auditPage(byId("main"));
else if (name) mockupPage(byId("main"), name);
else listPage(byId("main"));
