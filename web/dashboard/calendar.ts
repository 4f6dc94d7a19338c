// Days and windows, as the API names them and as people do.

const LABELS: Record<string, string> = {
  day: 'Day',
  week: 'Week',
  month: 'Month',
  year: 'Year',
};

export const isRolling = (window: string) => /^\d+d$/.test(window);

export const windowLabel = (window: string) =>
  LABELS[window] ?? (window == '1d' ? 'Last day' : `Last ${parseInt(window)} days`);

// YYYY-MM-DD, which is how Swedish writes dates.
export const todayIn = (timeZone: string) => new Date().toLocaleDateString('sv', { timeZone });

export const daysBefore = (day: string, days: number) =>
  new Date(Date.parse(day) - days * 86_400_000).toISOString().slice(0, 10);

export const formatDay = (day: string) =>
  new Date(day).toLocaleDateString(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
