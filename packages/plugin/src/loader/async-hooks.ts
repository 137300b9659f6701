// The loader's hooks for `module.register`, which runs them on a thread of their own.
import type { LoadHook, ResolveHook } from "node:module";
import { alternatives, finishJavaScript, isNotFound, isTypeScriptModule, loadTypeScript } from "./modules.js";

export const resolve: ResolveHook = async (specifier, context, next) => {
  let firstError: unknown;
  for (const request of [[specifier, context] as const, ...alternatives(specifier, context)]) {
    try {
      return await next(request[0], request[1]);
    } catch (error) {
      firstError ??= error;
      if (!isNotFound(error)) break;
    }
  }
  throw firstError;
};

export const load: LoadHook = async (url, context, next) =>
  isTypeScriptModule(url) ? loadTypeScript(url) : finishJavaScript(url, await next(url, context));
