import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Output } from '../ui/output.js';

function OutwardLink({ href, children }: { href?: string; children?: ReactNode }) {
  // A relative link means a file in the sandbox, which is no page of the console.
  if (!href || !/^(https?|mailto):/i.test(href)) return children;
  return (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const components: Components = {
  a: OutwardLink,
  // Loading a picture would tell its host whatever the model had put in the URL.
  img: ({ src, alt }) => <OutwardLink href={src}>{alt || 'image'}</OutwardLink>,
  pre: ({ children }) => <Output label="Code">{children}</Output>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
};

const plugins = [remarkGfm];

/** HTML in the text is shown as it is written. */
export const Markdown = memo(({ text }: { text: string }) => (
  <ReactMarkdown remarkPlugins={plugins} components={components}>
    {text}
  </ReactMarkdown>
));
