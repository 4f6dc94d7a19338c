import { serverUrl } from '../common/server';

for (const blank of document.querySelectorAll('[data-server]')) blank.textContent = serverUrl;
