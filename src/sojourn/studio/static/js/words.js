// Values and messages as text.

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// A value as it could be typed on one line of the file.
export function written(value, isInside = false) {
  if (value instanceof Map) {
    const pair = ([key, item]) => `${written(key, true)}: ${written(item ?? "null", true)}`;
    return `{${[...value].map(pair).join(", ")}}`;
  }
  if (Array.isArray(value)) return `[${value.map((item) => written(item, true)).join(", ")}]`;
  return isInside && !/^[\w.][\w .*/+()=-]*$/.test(value) ? JSON.stringify(value) : (value ?? "");
}

export const rounded = (number, digits = 3) => String(Number(number.toPrecision(digits)));

export const placeOf = (path) =>
  path.slice(path.length > 1 && path[0] !== "run" ? 1 : 0)
    .map((part) => (typeof part === "number" ? part + 1 : part)).join(" › ");
