import { defineFeature } from "../../core/feature.ts";
import { editSettings } from "./settings.ts";

export { resolveAnchor, showLines } from "./anchors.ts";
export { changeFiles } from "./change-files.ts";

export const edit = defineFeature({ name: "edit", config: editSettings, setup: () => ({}) });
