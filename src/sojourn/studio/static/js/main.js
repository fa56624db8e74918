// Starts the page. Each module draws its own part whenever the store changes.

import "./runner.js";
import "./building.js";
import "./gestures.js";
import "./inspector.js";
import "./player.js";
import "./problem-bar.js";
import "./results.js";
import "./sliders.js";
import "./views.js";
import "./studies/view.js";
import "./data/view.js";
import "./editing/commands.js";
import { openFirst } from "./files.js";

await openFirst();
