import { createBrowserRouter } from 'react-router';
import { AppPage, NewAppPage } from './apps/app-page.js';
import { AppsPage } from './apps/apps-page.js';
import { ChatPage } from './chats/chat-page.js';
import { ChatsPage } from './chats/chats-page.js';
import { DraftPage } from './drafts/draft-page.js';
import { OverviewPage } from './overview/overview-page.js';
import { CrashPage, MissingPage } from './shell/error-pages.js';
import { Layout } from './shell/layout.js';
import { SkillPage } from './skills/skill-page.js';
import { SkillsPage } from './skills/skills-page.js';

const pages = [
  { path: '/', Component: OverviewPage },
  { path: '/skills', Component: SkillsPage },
  { path: '/skills/:name', Component: SkillPage },
  { path: '/skills/:name/edit', Component: DraftPage },
  { path: '/apps', Component: AppsPage },
  { path: '/apps/:id', Component: AppPage },
  { path: '/new-app', Component: NewAppPage },
  { path: '/chats', Component: ChatsPage },
  { path: '/chat', Component: ChatPage },
  { path: '*', Component: MissingPage },
];

export const router = createBrowserRouter([
  { Component: Layout, children: [{ ErrorBoundary: CrashPage, children: pages }] },
]);
