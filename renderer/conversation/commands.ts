import { ChartColumn, Pilcrow } from 'lucide-react';
import type { Command } from '../commands/command';
import { useLayout } from '../state/layout';
import { toggleMarkdown } from './markdown';

export const markdownCommand: Command = {
  id: 'toggle-markdown',
  title: 'Show conversation text as Markdown, or as it is',
  group: 'Views',
  key: 'm',
  icon: Pilcrow,
  offline: true,
  run: toggleMarkdown,
};

export const timelineCommand: Command = {
  id: 'toggle-timeline',
  title: 'Show or hide the timeline of the run',
  group: 'Views',
  key: 'shift+t',
  icon: ChartColumn,
  offline: true,
  run: () => useLayout.setState(({ timeline }) => ({ timeline: !timeline })),
};
