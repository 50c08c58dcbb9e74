export function isDns1123Label(text: string): boolean {
  return text.length <= 63 && /^[a-z\d]([-a-z\d]*[a-z\d])?$/.test(text);
}

export function isDns1035Label(text: string): boolean {
  return isDns1123Label(text) && /^[a-z]/.test(text);
}

/** Kubernetes bounds the whole name, but not its labels. */
export function isDns1123Subdomain(text: string): boolean {
  return text.length <= 253 && text.split('.').every((label) => /^[a-z\d]([-a-z\d]*[a-z\d])?$/.test(label));
}

export function isLabelValue(text: string): boolean {
  return text.length <= 63 && /^([a-z\d]([-\w.]*[a-z\d])?)?$/i.test(text);
}

export function isQualifiedName(text: string): boolean {
  const slash = text.indexOf('/');
  const name = text.slice(slash + 1);
  return name !== '' && isLabelValue(name) && (slash < 0 || isDns1123Subdomain(text.slice(0, slash)));
}

/** Kubernetes' `hostname`: any letters and symbols, and in a name without dots a hyphen only in second place. */
export function isHostname(text: string): boolean {
  const labels = text.split('.');
  if (Buffer.byteLength(text) > 255 || labels.some((label) => Buffer.byteLength(label) > 63)) return false;
  if (labels.length === 1) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(text);
  const topLevel = labels.pop() as string;
  return /^\p{L}{2,}$/u.test(topLevel) && labels.every((label) => /^(?!-)[-\d\p{S}\p{L}]+(?<!-)$/u.test(label));
}
