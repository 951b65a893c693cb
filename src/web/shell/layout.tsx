import { useMutation, useQuery } from '@tanstack/react-query';
import { Blocks, Gauge, LogOut, MessagesSquare, Package } from 'lucide-react';
import { Link, Outlet, ScrollRestoration, useLocation } from 'react-router';
import { infoQuery } from '../queries.js';
import { IconButton } from '../ui/button.js';
import { ErrorNotice } from '../ui/notice.js';
import { signOut, useSignedOut } from './session.js';
import { SignIn } from './sign-in.js';
import { ThemeSwitch } from './theme-switch.js';

const sections = [
  { to: '/', label: 'Overview', icon: Gauge, pages: /^\/$/ },
  { to: '/skills', label: 'Skills', icon: Package, pages: /^\/skills/ },
  { to: '/apps', label: 'Apps', icon: Blocks, pages: /^\/(apps|new-app)/ },
  { to: '/chats', label: 'Chats', icon: MessagesSquare, pages: /^\/chat/ },
];

export function Layout() {
  const { pathname } = useLocation();
  const { data: info } = useQuery(infoQuery);
  const signedOut = useSignedOut();
  const leave = useMutation({ mutationFn: signOut });
  // The page is hidden and not removed, so that unsaved work outlives a session that ends.
  return (
    <>
      {signedOut && <SignIn />}
      <div className="shell" hidden={signedOut}>
        <header className="sidebar">
          <a className="skip-link" href="#content">
            Skip to content
          </a>
          <Link to="/" className="brand" aria-label="warmbox">
            <img src="/favicon.svg" alt="" width={26} height={26} />
            <span>warmbox</span>
          </Link>
          <nav aria-label="Sections">
            {sections.map(({ to, label, icon: Icon, pages }) => (
              <Link key={to} to={to} aria-current={pages.test(pathname) ? 'page' : undefined}>
                <Icon />
                {label}
              </Link>
            ))}
          </nav>
          <div className="sidebar-foot">
            <span className="about">{info && `${info.version} · ${info.driver}`}</span>
            <ThemeSwitch />
            <IconButton icon={LogOut} label="Sign out" onClick={() => leave.mutate()} />
          </div>
        </header>
        <main id="content" tabIndex={-1}>
          <ErrorNotice error={leave.error} />
          <Outlet key={pathname} />
        </main>
      </div>
      <ScrollRestoration />
    </>
  );
}
