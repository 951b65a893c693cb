const MAX_NAME_LENGTH = 80;
const EXPORT_COMMENT = 'warmbox skill: ';

/** The nearest text that can be a skill's name and a link's file name, or `''` if there is none. */
export function toSafeName(text: string): string {
  const name = text
    .normalize('NFC')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, MAX_NAME_LENGTH)
    .replace(/[/\\@\p{Cc}\p{Cs}]+/gu, '-')
    .replace(/^[- ]+| $/g, '');
  return /^\.\.?$/.test(name) ? '' : name;
}

/** `Downloads/report (1).tar.gz` is `report`: browsers number a second download. */
export function archiveName(path: string): string {
  const fileName = path.split(/[/\\]/).at(-1) ?? '';
  return fileName.replace(/(?: ?\(\d+\))?(?:\.(?:zip|skill|tar|gz|tgz)){1,3}$/i, '');
}

/** A version's id covers its name, which its files need not hold, so an export records it in the zip's comment. */
export function exportComment(name: string): string {
  return EXPORT_COMMENT + encodeURIComponent(name);
}

export function exportedNameOf(comment: string): string | undefined {
  if (!comment.startsWith(EXPORT_COMMENT)) return undefined;
  return new URLSearchParams(`name=${comment.slice(EXPORT_COMMENT.length)}`).get('name') ?? undefined;
}
