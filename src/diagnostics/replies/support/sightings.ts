import type { RuleChoice, Severity } from '../../../model/finding';
import type { Report } from '../../check';
import { atFrame } from './subject';

export interface Sighting {
  frame: number;
  /** What the message names: a tool, or a type of event. */
  about: string;
  count: number;
}

export type Wording = [Severity, (about: string) => string];

/** The first place at which a walk met each fault, and how often it did. */
export class Sightings<Fault extends string> extends Map<Fault, Sighting> {
  note(fault: Fault, frame: number, about = ''): void {
    const sighting = this.get(fault) ?? { frame, about, count: 0 };
    sighting.count++;
    this.set(fault, sighting);
  }

  /** One report for each of these faults that was seen. */
  reports(wordings: Partial<Record<Fault, Wording>>, fix?: RuleChoice): Report[] {
    return [...this].flatMap(([fault, { frame, about, count }]) => {
      const wording = wordings[fault];
      if (!wording) return [];
      const message = count > 1 ? wording[1](about).replace(/\.$/, ` (${count} times).`) : wording[1](about);
      return [{ severity: wording[0], message, place: atFrame(frame), fix: fix && [fix] }];
    });
  }
}
