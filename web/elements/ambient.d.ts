// The text of elements.css, which the build minifies first.
declare module 'minified-styles' {
  const text: string;
  export default text;
}

// Not in every browser, nor in TypeScript's library.
interface Window {
  navigation?: EventTarget;
}

interface Document {
  prerendering?: boolean;
}
