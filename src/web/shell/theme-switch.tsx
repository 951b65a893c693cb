import { Monitor, Moon, Sun } from 'lucide-react';
import { useLayoutEffect, useState } from 'react';
import { IconButton } from '../ui/button.js';

const themes = {
  system: { icon: Monitor, next: 'light' },
  light: { icon: Sun, next: 'dark' },
  dark: { icon: Moon, next: 'system' },
} as const;

function storedTheme(): keyof typeof themes {
  const theme = localStorage.getItem('theme');
  return theme === 'light' || theme === 'dark' ? theme : 'system';
}

export function ThemeSwitch() {
  const [theme, setTheme] = useState(storedTheme);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const { icon, next } = themes[theme];
  const change = () => {
    localStorage.setItem('theme', next);
    setTheme(next);
  };
  return <IconButton icon={icon} label={`Theme: ${theme}. Switch to ${next}`} onClick={change} />;
}
