import { WarmboxError } from '../../api/errors.js';

export type GitLocation = {
  repository: string;
  /** The URL with no credentials. */
  label: string;
  ref?: string;
  folder?: string;
  /** `ref/folder`, `ref` or `folder`: only the repository's own refs can tell, as a ref may hold slashes. */
  refAndFolder?: string;
};

const gitUrl = /^(?:(?:git\+)?(?:https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:)/;
// GitLab puts "/-/" after a project at any depth; GitHub's projects are always owner/name.
const webPages = [
  /^(https?:\/\/[^#]+?)\/-\/(?:tree|blob)\/([^?#]+)/,
  /^(https?:\/\/[^/]+\/[^/]+\/[^/#]+)\/(?:tree|blob)\/([^?#]+)/,
];

export function withoutCredentials(text: string): string {
  return text.replace(/(:\/\/)[^/\s]*@/g, '$1');
}

function decodePath(path: string, label: string): string {
  try {
    return decodeURIComponent(path).replace(/\/(?:skill\.md)?$/i, '');
  } catch {
    throw new WarmboxError('INVALID_INPUT', `${label} has a broken % escape. Copy the link again.`);
  }
}

/** Takes `URL`, `URL#ref`, `URL#folder`, `URL#ref:folder`, `URL//folder`, and a folder's page on GitHub or GitLab. */
export function parseGitUrl(source: string): GitLocation | undefined {
  if (!gitUrl.test(source)) return undefined;
  const label = withoutCredentials(source);
  const url = source.replace(/^git\+/, '');
  if (/^https?:[^#]*\.(?:zip|skill|tgz|tar|tar\.gz)(?:\?.*)?$/.test(url)) {
    throw new WarmboxError(
      'INVALID_INPUT',
      `${label} is an archive, not a git URL. Download it, and publish the file.`,
    );
  }
  const [, project, page] = webPages.map((pattern) => pattern.exec(url)).find(Boolean) ?? [];
  if (project && page) return { repository: project, label, refAndFolder: decodePath(page, label) };
  const [address = '', fragment = ''] = url.split(/#(.*)/s);
  const [, repository = address, subfolder] = /^(.*[^:/])\/\/(.+)$/s.exec(address) ?? [];
  if (subfolder) return { repository, label, ref: fragment, folder: subfolder };
  const [ref, folder] = fragment.split(/:(.*)/s);
  return folder === undefined ? { repository, label, refAndFolder: fragment } : { repository, label, ref, folder };
}
