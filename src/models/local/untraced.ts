/** Imports a runtime at run time only, so that the bundle of a program on hosted models leaves it out. */
export function importUntraced<Module>(specifier: string): Promise<Module> {
  return import(/* webpackIgnore: true */ /* turbopackIgnore: true */ /* @vite-ignore */ specifier);
}
