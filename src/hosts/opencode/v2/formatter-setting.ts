import { isObject } from "../../../core/config/jsonc.ts";
import type { FormatterSetting } from "../format.ts";
import { hostSettings } from "../settings.ts";

export function formatterSetting(directory: string): FormatterSetting {
  let setting: FormatterSetting;
  for (const found of hostSettings(directory, "formatter") as FormatterSetting[]) {
    if (isObject(found) && typeof setting === "object") {
      for (const [name, entry] of Object.entries(found)) setting[name] = { ...setting[name], ...entry };
    } else setting = found ?? setting;
  }
  return setting;
}
