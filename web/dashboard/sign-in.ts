import { send, session } from './api';
import { h } from './dom';
import { choice, field, form, input, submitButton } from './forms';

export const brand = () =>
  h(
    'a',
    { class: 'brand', href: '#/' },
    h('img', { src: 'assets/icon.svg', role: 'presentation', width: '28', height: '28' }),
    'Tally',
  );

export function signInView() {
  const token = input({ type: 'password', required: true, autocomplete: 'current-password' });
  const remember = h('input', { type: 'checkbox' });
  const signIn = async () => {
    const text = token.value.trim();
    // Anything else cannot be sent in a header.
    if (!/^[ -~]+$/.test(text)) throw new Error('A token has only ASCII characters.');
    await send('GET', 'boards', { token: text });
    session.begin(text, remember.checked);
  };
  const hint =
    'The value of TALLY_TOKEN, or of the token file that tally serve names as it starts.';
  queueMicrotask(() => token.focus());
  return h(
    'main',
    'sign-in',
    brand(),
    h(
      'div',
      'card stack',
      h('h1', {}, 'Sign in'),
      form(
        [field('Token', token, hint), choice(remember, 'Stay signed in on this device')],
        [submitButton('Sign in')],
        signIn,
      ),
    ),
  );
}
