/** The launcher's absolute path, for the dshBin of Harness's TypeScript client. */
export declare const dshBin: string;
