// tally.js. It must stay within 4 KB gzipped, which a test checks.
import { TallyCount } from './count';
import { TallyLike } from './like';
import { refresh, syncSoon } from './page';
import { TallyTop } from './top';

// A page may load the script twice.
if (!customElements.get('tally-like')) {
  customElements.define('tally-like', TallyLike);
  customElements.define('tally-count', TallyCount);
  customElements.define('tally-top', TallyTop);

  document.addEventListener('visibilitychange', refresh);
  document.addEventListener('prerenderingchange', refresh);

  // pushState fires no event in browsers without the Navigation API.
  let url = location.href;
  const checkUrl = () => url != (url = location.href) && syncSoon();
  if (window.navigation) window.navigation.addEventListener('currententrychange', checkUrl);
  else setInterval(checkUrl, 250);
}
