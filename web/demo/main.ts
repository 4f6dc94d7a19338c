import { serverUrl } from '../shared/server';

for (const blank of document.querySelectorAll('[data-server]')) blank.textContent = serverUrl;
