import { ChevronRight } from 'lucide-react';
import { Fragment, type ReactNode, useEffect, useId } from 'react';
import { Link } from 'react-router';

type PageProps = {
  title: string;
  parents?: { to: string; label: string }[];
  badge?: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  /** Takes the whole window, and lets its panes scroll. */
  fill?: boolean;
  children: ReactNode;
};

export function Page({ title, parents = [], badge, lead, actions, fill, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · warmbox`;
  }, [title]);
  return (
    <div className={fill ? 'page fill' : 'page'}>
      <div className="page-head">
        <div className="page-title">
          {parents.map(({ to, label }) => (
            <Fragment key={to}>
              <Link to={to}>{label}</Link>
              <ChevronRight />
            </Fragment>
          ))}
          <h1>{title}</h1>
          {badge}
        </div>
        {actions && <div className="row wrap">{actions}</div>}
        {lead && <p className="lead">{lead}</p>}
      </div>
      {children}
    </div>
  );
}

type CardProps = { title: string; lead?: ReactNode; actions?: ReactNode; flush?: boolean; children: ReactNode };

export function Card({ title, lead, actions, flush, children }: CardProps) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <div className="card-head">
        <div className="grow">
          <h2 id={id}>{title}</h2>
          {lead && <p>{lead}</p>}
        </div>
        {actions}
      </div>
      <div className={flush ? 'card-flush' : 'card-body stack'}>{children}</div>
    </section>
  );
}
