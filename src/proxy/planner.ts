import type { RequestHead } from '../model/capture';
import type { Lesson } from '../model/server';
import type { PassageSetup } from '../pipeline/plan';
import type { Entrance } from './context';
import { mayBeModelCall } from './exchange-copy';
import { asLearned } from './self-repair/learning';
import { type Treatment, treatmentFor, withLessons } from './setup';
import type { Target } from './targets';

/** What is in force for a model, by the client's name for it. */
export type Planner = PassageSetup['planFor'];

type Route = Entrance & { target: Target };

/** What is in force for a request, with what is being learned, and `more` on top. */
export function plannerFor({ context, run, target }: Route, more: Lesson[] = []): (model: string | null) => Treatment {
  const setup = withLessons(context.setup, [...context.learning.provisional, ...more.map(asLearned)]);
  return (model) => context.onlyModels.apply(treatmentFor(setup, run, target, model), model);
}

/** The plans for a request's first attempt. They are promised only where something has to be found out first. */
export function firstPlanner(
  route: Route,
  request: RequestHead,
  repair: { planner(): Promise<Planner> } | null,
): Planner | Promise<Planner> {
  const { context, target } = route;
  const withModels = (planFor: Planner): Planner | Promise<Planner> => {
    const { api, hasLocalModels } = planFor(null);
    if (!api || !hasLocalModels || !mayBeModelCall(request)) return planFor;
    return context.onlyModels.refresh(context.setup.upstream, target, api).then(() => planFor);
  };
  return repair ? repair.planner().then(withModels) : withModels(plannerFor(route));
}
