// doublecross, under the MIT licence. Built from web/src by npm run build. See doublecross.d.mts.
function N(o){return typeof o=="string"?`"${o.length>60?`${o.slice(0,60)}\u2026`:o}"`:o instanceof Promise?"a promise (await it first)":Array.isArray(o)?"an arr\
ay":o===Object(o)?"an object":String(o)}function $(o,t,e,s){if(!o)throw new Error(`${t} must be ${e}, not ${N(s)}.`)}function H(o,t,e="option"){let s=Object.keys(
t).join(", ");$(Object.prototype.toString.call(o)==="[object Object]",`The ${e}s`,`an object with any of ${s}`,o);let n=Object.entries(Object(o)).filter(([,r])=>r!==
void 0);for(let[r]of n)if(!Object.hasOwn(t,r))throw new Error(`Unknown ${e} "${r}". Choose from: ${s}.`);return{...t,...Object.fromEntries(n)}}var S=o=>Array.from({length:o},(t,e)=>e),E=(o,t)=>o.reduce((e,s)=>e+Number(t(s)),0);var It=32,yt=(o,t)=>S(o).flatMap(e=>S(t(e)).map(s=>[e,s]));function Qt(o){let t=(a,c)=>o[a]?.[c]==="1",e=yt(o.length+1,()=>o[0].length+1),s=e.filter(([a,c])=>t(
a,c)||t(a-1,c)).map(([a,c])=>[[a,c],[a,c+1]]),n=e.filter(([a,c])=>t(a,c)||t(a,c-1)).map(([a,c])=>[[a,c],[a+1,c]]),r=e.filter(([a,c])=>t(a,c)).map(([a,c])=>[[a,c],
[a,c+1],[a+1,c+1],[a+1,c]]),i=new Set(r.flat().map(String));return{dots:e.filter(a=>i.has(String(a))),lines:[...s,...n],cells:r}}function te(o){let t=yt(o,r=>r+
1),e=t.map(([r,i])=>[[r+1,i],[r+1,i+1]]),s=t.flatMap(([r,i])=>[[[r,i],[r+1,i]],[[r,i],[r+1,i+1]]]),n=t.flatMap(([r,i])=>{let a=[[r,i],[r+1,i+1],[r+1,i]];return i<
r?[a,[[r,i],[r,i+1],[r+1,i+1]]]:[a]});return{dots:yt(o+1,r=>r+1),lines:[...e,...s],cells:n}}function ee(o){let t=o.replace(/\s/g,"").toLowerCase().replace("\xD7",
"x"),e=(...i)=>{if(!i.every(a=>a>=1&&a<=It))throw new Error(`Board ${N(o)} is out of range: a side has 1 to ${It} boxes.`)};if(t.startsWith("shape")){let[i,...a]=t.
split("-");if(i!=="shape"||a.some(c=>/[^01]/.test(c)))throw new Error(`Unknown shape ${N(o)}. Write 1 for a box and 0 for none, row by row, like shape-011-111.`);
if(!t.includes("1"))throw new Error(`The shape ${N(o)} has no box. Write 1 for each box.`);if(a.some(c=>c.length!==a[0].length))throw new Error(`The rows of ${N(
o)} differ in length. Fill the short ones with 0.`);return e(a.length,a[0].length),{name:t.includes("0")?t:`${a.length}x${a[0].length}`,rows:a}}let s=/^(?:tri(\d+)|(\d+)x(\d+)(dots|boxes)?)$/.
exec(t);if(!s)throw new Error(`Unknown board ${N(o)}. Write it like 5x5 (boxes), 6x6dots, tri4 or shape-011-111.`);let[n,r]=[s[2],s[3]].map(i=>Number(s[1]??i)-+(s[4]===
"dots"));return e(n,r),{name:s[1]?`tri${n}`:`${n}x${r}`,rows:S(n).map(()=>"1".repeat(r))}}function Lt(o,t){let{name:e,rows:s}=ee(o),n=e.startsWith("tri"),r=n?te(
s.length):Qt(s),i=new Map(r.dots.map((f,d)=>[String(f),d])),a=f=>f.map(d=>Number(i.get(String(d)))),c=r.lines.map(a),h=r.cells.map(a),u=new Map(c.flatMap(([f,d],v)=>[
[`${f},${d}`,v],[`${d},${f}`,v]])),m=h.map(f=>f.map((d,v)=>Number(u.get(`${d},${f.at(v-1)}`)))),b=h.length,w=c.map(()=>[b,b]);m.forEach((f,d)=>{for(let v of f)w[v][+(w[v][0]!==
b)]=d});let g=m.flatMap(f=>t==="swedish"?f:t==="icelandic"?[f[0],f[f.length-1]]:[]).filter(f=>w[f][1]===b).sort((f,d)=>f-d);if(g.length===c.length)throw new Error(
`A Swedish start leaves no line to draw on ${e}.`);if(m.some(f=>f.every(d=>g.includes(d))))throw new Error(`A Swedish start would close a box of ${e} that touch\
es no other.`);let O=([f,d])=>"a".repeat(d/26)+String.fromCharCode(97+d%26)+(f+1),l=r.dots.map(([f,d])=>n?[d+(s.length-f)/2,f*Math.sqrt(.75)]:[d,f]),p=r.lines.map(
f=>f.map(O).join("-"));return{name:e,dots:l,lines:c,cells:h,names:p,drawnAtStart:g,cellLines:m,lineCells:w}}var _t=["empty","swedish","icelandic"],vt=1,it=class o{constructor(t="5x5",e={}){let s={misere:!1,extraTurn:!0,start:"empty",moves:[]},{moves:n,...r}=H(e,s,"rul\
e");if($(typeof t=="string","The board",'a name like "5x5"',t),$(typeof r.misere=="boolean","misere","true or false",r.misere),$(typeof r.extraTurn=="boolean","\
extraTurn","true or false",r.extraTurn),$(Array.isArray(n),"moves","an array of lines",n),!_t.includes(r.start))throw new Error(`Unknown start ${N(r.start)}. Ch\
oose from: ${_t.join(", ")}.`);this.board=Lt(t,r.start),this.rules=r,this.drawn=this.board.lines.map((i,a)=>this.board.drawnAtStart.includes(a)),this.owners=this.
board.cells.map(()=>-1),this.moves=[],this.toPlay=0;for(let i of n)this.draw(i)}get legal(){return S(this.drawn.length).filter(t=>!this.drawn[t])}get over(){return!this.
drawn.includes(!1)}get score(){return[0,1].map(t=>E(this.owners,e=>e===t))}get winner(){let[t,e]=this.score;return this.over&&t!==e?+(t<e!==this.rules.misere):null}draw(t){
let{names:e,cellLines:s,lineCells:n}=this.board;if(typeof t=="string"&&/^\s*\d+\s*$/.test(t))throw new Error(`The line "${t}" is a string. Give the number ${Number(
t)}, or a name like ${e[0]}.`);let r=typeof t=="string"?e.indexOf(t.toLowerCase().split("-").sort(se).join("-")):t;if(!Number.isInteger(r)||!e[r])throw new Error(
`There is no line ${N(t)}. Give a number from 0 to ${e.length-1}, or a name like ${e[0]}.`);if(this.drawn[r])throw new Error(`Line ${r} (${e[r]}) is already dra\
wn.`);this.drawn[r]=!0,this.moves.push(r);let i=n[r].filter(a=>s[a]?.every(c=>this.drawn[c]));for(let a of i)this.owners[a]=this.toPlay;return i.length&&this.rules.
extraTurn||(this.toPlay=1-this.toPlay),i.length}undo(){let t=this.moves.pop();if(t===void 0)throw new Error("There is no move to undo.");this.drawn[t]=!1;let e=this.
board.lineCells[t].filter(s=>this.owners[s]>=0);for(let s of e)this.owners[s]=-1;return e.length&&this.rules.extraTurn||(this.toPlay=1-this.toPlay),t}copy(){let t={
drawn:[...this.drawn],owners:[...this.owners],moves:[...this.moves]};return Object.assign(Object.create(Object.getPrototypeOf(this)),this,t)}toJSON(){let{misere:t,
extraTurn:e,start:s}=this.rules,n=this.moves.map(r=>this.board.names[r]);return{version:vt,board:this.board.name,misere:t,extra_turn:e,start:s,moves:n}}static fromJSON(t){
let e=typeof t=="string"?JSON.parse(t.replace(/^\ufeff/,"")):t;if(typeof e?.board!="string"||!e.moves)throw new Error("A record needs a board's name and moves. \
Save or post game.toJSON(), not the game itself.");if(e.version>vt)throw new Error(`The record has format version ${e.version}, and this module reads up to ${vt}\
.`);let s={...new o("1x1").toJSON(),players:null,forfeit:null},{board:n,misere:r,extra_turn:i,start:a,moves:c}=H(e,s,"key");return new this(n,{misere:r,extraTurn:i,
start:a,moves:c})}};function se(o,t){let[e,s]=[o,t].map(n=>Number(n.replace(/\D/g,"")));return e-s||o.length-t.length||(o<t?-1:1)}var Y=({rules:o})=>o.extraTurn&&
!o.misere,at=({score:o,toPlay:t})=>o[t]-o[1-t];function z(o){if(!(o instanceof it))throw new Error(`A player needs a Game, not ${N(o)}. Game.fromJSON makes one \
from a record.`);if(o.over)throw new Error("The game is over, so there is no line to choose.")}var[Ot,st,re,ne,L]=S(5),Et=[st,Ot,L,re,ne],_=3,U=2,P=4,T=class{constructor(t,e){this.board=t,this.drawn=e,this.outside=t.cells.length,this.sides=[...t.cellLines.
map(s=>E(s,n=>!e[n])),0],this.strings=this.findStrings(),this.offer=this.findOffer()}across=(t,e)=>this.board.lineCells[t][0]+this.board.lineCells[t][1]-e;otherLine=(t,e,s)=>this.
board.cellLines[e].find(n=>n!==s&&!t[n])??-1;closes(t){return!this.drawn[t]&&this.board.lineCells[t].some(e=>this.sides[e]===1)}isSafe(t){return this.board.lineCells[t].
every(e=>this.sides[e]!==1&&this.sides[e]!==2)}findStrings(){let{drawn:t,sides:e}=this,s=[...t],n=[];for(let r=0;r<t.length;r++){if(s[r])continue;let i=r,a=this.
board.lineCells[r][0];for(;e[a]===2&&(i=this.otherLine(t,a,i),a=this.across(i,a),i!==r););let c=[],h=a;for(;i>=0&&!s[i];)s[i]=!0,c.push(i),h=this.across(i,h),i=
e[h]===2?this.otherLine(t,h,i):-1;let u=c[c.length>>1],m=[a,h];Et[e[h]]<Et[e[a]]&&(m.reverse(),c.reverse());let b=m.map(w=>Et[e[w]]);n.push({lines:c,ends:m,kinds:b,
middle:u,length:c.length-+(b[0]!==L)})}return n}findOffer(){let{outside:t}=this,e=[...this.drawn],s=[...this.sides],n=[];for(let h=0;h<t;h++)for(let u=h;s[u]===
1;){let m=this.otherLine(e,u,-1);n.push(m),e[m]=!0,s[u]=0,u=this.across(m,u),u!==t&&s[u]--}let r=E(S(t),h=>this.sides[h]>0&&s[h]===0),i=n.filter(h=>!this.closes(
h)),a=i.find(h=>this.board.lineCells[h].some(u=>u===t||s[u]>0)),c=a!==void 0?U:i.length?P:0;return{boxes:r,price:c,deal:a??i.at(-1)??-1,sidesLeft:s,drawnAfter:e}}pruned(){
let{boxes:t,price:e,deal:s,sidesLeft:n}=this.offer;if(!t)return this.strings.map(h=>h.middle).sort((h,u)=>h-u);let r=S(this.drawn.length).filter(h=>this.closes(
h)),a=(e?this.board.lineCells[s].filter(h=>this.sides[h]&&!n[h]):[]).map(h=>this.otherLine(this.drawn,h,s)),c=r.find(h=>!a.includes(h));return c===void 0?[r[0],
s]:[c]}};var St=10,Ut=25*(St+1),ct=4,Pt=32,xt=4;function oe({strings:o,sides:t,drawn:e,offer:s},n){let r=o.filter(({kinds:l})=>l[0]===L),i=o.filter(({kinds:l})=>l[0]!==L&&
l[0]!==Ot),a=i.filter(({length:l})=>l>=_),[c,h,u]=S(_).map(l=>E(i,p=>p.length===l)),m=E(a,({kinds:l})=>l[1]===st),b=E(r,({length:l})=>l-2*P)+E(a,({length:l})=>l-
2*U),w=E(t,l=>l>0),y=E(e,l=>!l),g=y+w,O=[w,y,c,h,u,a.length,r.length,m,h+u,s.boxes,g,g+a.length];return[...O.map(l=>Math.log2(1+l)/2-1),...O.map(l=>1-2*(l%2)),...[
n/8,n/2,b/8,(n+s.boxes)/4].map(Math.tanh),...[s.price===U,s.price===P,c===0].map(Number),n/(w+Math.abs(n)+1)]}function Dt(o,t){let{strings:e,sides:s,drawn:n}=o,
r=[0],i=s.map(c=>c>2?r.push(c)-1:0),a=n.map(()=>0);return e.forEach(({lines:c,kinds:h,length:u},m)=>{c.forEach((b,w)=>{let y=h[0]===L?0:h[0]===h[1]?Math.min(w,u-
w):w;a[b]=m*ct+Math.min(y,ct-1)})}),{tokens:e.map(({kinds:c,length:h})=>(5*c[0]+c[1])*(St+1)+Math.min(h,St)),lengths:e.map(({length:c})=>c),ends:e.map(({ends:c})=>c.
map(h=>i[h])),junctions:r,slots:a,summary:oe(o,t)}}function Bt(o,t){let e=S(t).map(()=>[]);for(let[s,n]of o.filter(([r,i])=>r&&i&&r!==i))e[s].push(n),e[n].push(
s);return o.map(([s,n])=>{if(!s||!n||s===n)return[+(s>0&&s===n),0,0,0];let r=e[s],i=r.filter(m=>m!==n).flatMap(m=>e[m]),a=i.filter(m=>m!==s).flatMap(m=>e[m]),[c,
h,u]=[r,i,a].map(m=>E(m,b=>b===n));return[0,c-1,h,u]})}function C(o,t,e=1){for(let s=0;s<o.length;s++)o[s]+=e*t[s];return o}function rt(o){for(let t=0;t<o.length;t++)o[t]=Math.max(o[t],0);return o}function ie(o){let t=o.
reduce((n,r)=>n+r)/o.length,e=o.reduce((n,r)=>n+(r-t)**2,0)/o.length,s=Math.sqrt(e+1e-5);for(let n=0;n<o.length;n++)o[n]=(o[n]-t)/s;return o}function ae(o,t,e){
let s=t.length,n=0;for(;n+4<=e.length;n+=4){let r=0,i=0,a=0,c=0;for(let h=0,u=n*s;h<s;h++,u++){let m=t[h];r+=o[u]*m,i+=o[u+s]*m,a+=o[u+2*s]*m,c+=o[u+3*s]*m}e[n]+=
r,e[n+1]+=i,e[n+2]+=a,e[n+3]+=c}for(;n<e.length;n++)for(let r=0;r<s;r++)e[n]+=o[n*s+r]*t[r];return e}function jt(o,{width:t,rounds:e,hidden:s,cycles:n}){let r=(p,f)=>{
let d=o(p,f,t);return v=>new Float64Array(d.subarray(v*t,(v+1)*t))},i=(p,f,d,v=!0)=>{let R=o(`${p}.weight`,d,f),k=v?o(`${p}.bias`,d):new Float32Array(d);return j=>ae(
R,j,new Float64Array(k))},a=r("token.weight",Ut),c=o("length",t),h=n?S(xt).map(r("cycles",xt)):[],u=S(e).map(p=>({sides:r(`rounds.${p}.sides.weight`,5),junction:i(
`rounds.${p}.junction`,t,2*t),reply:i(`rounds.${p}.reply`,t,t,!1),string:i(`rounds.${p}.string`,t,t),update:i(`rounds.${p}.update`,t,t,!1)})),m=i("context",t+Pt,
s),b=i("broadcast",s,t),w=[i("trunk.0",t+s,s),i("trunk.2",s,s)],y=i("question",s,t),g=i("answer",t,t),O=i("policy",t,ct),l=i("value",s,1);return({tokens:p,lengths:f,
ends:d,junctions:v,slots:R,summary:k})=>{let j=Bt(d,v.length),M=p.map((x,G)=>{let et=C(a(x),c,f[G]/8);return h.reduce((A,W,I)=>C(A,W,j[G][I]),et)}),F=x=>{let G=M.
reduce((et,A)=>C(et,A,.125),new Float64Array(t));return Float64Array.of(...G,...x)},tt=x=>{let G=v.map(x.sides);M.forEach((A,W)=>d[W].forEach(I=>C(G[I],A)));let et=G.
map((A,W)=>{if(!W)return new Float64Array(t);let I=x.junction(ie(A));return x.reply(I.subarray(0,t).map((gt,bt)=>gt*I[t+bt]))});M.forEach((A,W)=>{let I=d[W].reduce(
(gt,bt)=>C(gt,et[bt]),x.string(A));C(A,x.update(rt(I)))})};u.slice(0,-1).forEach(tt);let q=rt(m(F(k))),wt=b(q);for(let x of M)C(x,wt);tt(u[e-1]);let Ct=C(rt(w[1](
rt(w[0](F(q))))),q),Kt=y(Ct),Zt=M.flatMap(x=>[...O(rt(C(g(x),Kt)))]);return{logits:R.map(x=>Zt[x]),value:l(Ct)[0]}}}var ce=60,he=1e-4,le={narrow:!0,temperature:0,variety:0,greed:0,caution:0,lapse:0};function Ft(o){let t=s=>(s=Math.imul(s^s>>>16,2246822507),s=Math.imul(s^s>>>13,
3266489909),(s^s>>>16)>>>0),e=t(o^t(o/4294967296));return()=>t(e=e+2654435769|0)/2**32}var X=class{#t;constructor(t,e,s){this.header=t,this.sampling={...le,...t.
sampling},this.#t=jt(e,t.shape),this.random=s}choose(t){let e=this.chances(t),s=this.random();return t.legal.find(n=>(s-=e[n])<0)??e.indexOf(Math.max(...e))}chances(t){
let{narrow:e,temperature:s,variety:n,greed:r,caution:i,lapse:a}=this.sampling;z(t);let{board:c,legal:h,moves:u}=t,m=new T(c,t.drawn),b=e&&Y(t)?m.pruned():h,w=b.
length>1?this.evaluate(t).logits:[],y=b.map(v=>{let R=m.isSafe(v)?r+i:m.closes(v)?r:0;return(w[v]??0)+R}),g=3*u.length/Math.min(c.lines.length-c.drawnAtStart.length,
ce),O=Math.max(s,n*(1-g),he),l=Math.max(...y),p=y.map(v=>Math.exp((v-l)/O)),f=E(p,v=>v),d=t.drawn.map(v=>v?0:a/h.length);return b.forEach((v,R)=>d[v]+=(1-a)*p[R]/
f),d}evaluate(t){z(t);let{logits:e,value:s}=this.#t(Dt(new T(t.board,t.drawn),at(t)));return{logits:e.map((n,r)=>t.drawn[r]?-1/0:n),value:s}}};var Nt=Symbol("out of time");function J(o,t){return o=Math.imul(o^t^o>>>16,2246822507),o=Math.imul(o^o>>>13,3266489909),o^o>>>16}var K=class{keys=new Int32Array(
2*1048576);lows=new Int16Array(1048576).fill(-3e4);highs=new Int16Array(1048576).fill(3e4);deadline=1/0;nodes=0;tick(){if(++this.nodes%64===0&&performance.now()>
this.deadline)throw Nt}recall(t,e,s){let n=t&1048575;return this.keys[2*n]!==t||this.keys[2*n+1]!==e?0:this.lows[n]>=s?1:this.highs[n]<s?-1:0}remember(t,e,s,n){
let r=t&1048575;return(this.keys[2*r]!==t||this.keys[2*r+1]!==e)&&(this.keys[2*r]=t,this.keys[2*r+1]=e,this.lows[r]=-3e4,this.highs[r]=3e4),n?this.lows[r]=s:this.
highs[r]=s-1,n}};var Z=0,nt=1,$t=2,B=64,ht=(o,t,e)=>Math.min(o,t)|Math.max(o,t)<<8|e<<16,Q=o=>o&255,V=o=>o>>8&255,D=o=>o>>16,lt=(o,t,e)=>o-t+Math.abs(t+e),ot=class{strings=new Int32Array(
B);count=0;boxes=0;key=0;check=0;given=0;price=0;read({strings:t,sides:e}){let s=$t,n=e.map(r=>r>2?s++:Z);this.count=t.length,this.boxes=e.filter(Boolean).length,
t.forEach(({ends:r,kinds:i,length:a},c)=>{let[h,u]=i.map((m,b)=>m===L?nt:m===st?Z:n[r[b]]);this.strings[c]=ht(h,u,a)}),this.#s()}cut(t,e){let{strings:s}=this;for(let c=0;c<
t.count;c++)s[c]=t.strings[c];this.count=t.count;let n=this.#t(e),r=Q(n),i=V(n);this.given=D(n),this.price=r===nt?P:this.given>=_?U:0;let a=this.#e(i);if(a>=0){
let c=this.#t(a);this.given+=1+D(c),this.#e(Q(c)+V(c)-i)}else r!==i&&this.#e(r);this.boxes=t.boxes-this.given,this.#s()}#t(t){let e=this.strings[t];return this.
strings[t]=this.strings[--this.count],e}#e(t){if(t<$t)return-1;let{strings:e}=this,s=0,n=-1,r=-1;for(let c=0;c<this.count;c++){let h=+(Q(e[c])===t)+ +(V(e[c])===
t);h&&(s+=h,r=c,n<0&&(n=c))}if(s!==2)return s===1?n:-1;let i=e[n],a=e[r];if(n===r)e[n]=ht(nt,nt,D(i)+1);else{let c=Q(i)+V(i)-t,h=Q(a)+V(a)-t;e[n]=ht(c,h,D(i)+1+
D(a)),this.#t(r)}return-1}#s(){let{strings:t}=this,e=0,s=0;for(let i=0;i<this.count;i++){let a=D(t[i]);V(t[i])!==Z||a>=_?t[e++]=t[i]:(s^=1<<a)&1<<a||(this.boxes-=
2*a)}for(let i=1;i<_;i++)s&1<<i&&(t[e++]=ht(Z,Z,i));let n=0,r=0;for(let i=0;i<e;i++)n=n+J(t[i],1013904242)|0,r=r+J(t[i],1541459225)|0;this.count=e,this.key=n,this.
check=r}get isSimple(){for(let t=0;t<this.count;t++)if(V(this.strings[t])>=$t||D(this.strings[t])<_)return!1;return!0}get simpleValue(){let t=[...this.strings.subarray(
0,this.count)].sort((r,i)=>i-r),[e,s]=[Z,nt].map(r=>t.filter(i=>Q(i)===r).map(D)),n=[0];s.forEach((r,i)=>n.push(-lt(r,P,n[i])));for(let r of e)n[0]=-lt(r,U,n[0]),
s.forEach((i,a)=>{n[a+1]=Math.max(-lt(r,U,n[a+1]),-lt(i,P,n[a]))});return n[s.length]}};var fe=1024,ue=1024,Gt=2048,Ht=4096,ft=class{table=new K;#t=new ot;#e=S(B).map(()=>S(B).map(()=>new ot));#s=S(B).map(()=>new Int32Array(B));#r=new Int32Array(Ht);size(t){
return this.#n(t).chains.strings.length}reaches(t,e){let{chains:s,boxes:n,price:r}=this.#n(t);return this.#t.read(s),Object.assign(this.#t,{given:n,price:r}),this.#o(
this.#t,e,0)}#n({board:t,drawn:e}){let s=new T(t,e),{boxes:n,price:r,drawnAfter:i}=s.offer;return{chains:n?new T(t,i):s,boxes:n,price:r}}#o(t,e,s){let{given:n,price:r}=t;
return r&&n-r>=e?!0:this.#i(t,e-n,s)||r>0&&!this.#i(t,n-2*r-e+1,s)}#i(t,e,s){let{table:n}=this,{key:r,check:i,boxes:a,count:c,strings:h}=t;if(e+=e+a&1,e>a||e<=-a)
return e<=-a;let u=n.recall(r,i,e);if(u)return u>0;if(n.tick(),t.isSimple)return n.remember(r,i,e,t.simpleValue>=e);let m=this.#e[s],b=this.#s[s],w=0;for(let y=0;y<
c;y++){let g=m[y];if(g.cut(t,y),g.price&&g.price-g.given<e)continue;let O=n.recall(g.key,g.check,1-e-g.given);if(O>0)continue;if(O<0&&!g.price)return n.remember(
r,i,e,!0);let p=(fe*g.count+ue*g.given-this.#r[Wt(h[y],s)])*B+y,f=w++;for(;f&&b[f-1]>p;f--)b[f]=b[f-1];b[f]=p}for(let y=0;y<w;y++){let g=b[y]&B-1,O=Wt(h[g],s),l=!this.#o(
m[g],1-e,s+1);if(this.#r[O]+=(l?Gt:-Gt)-this.#r[O]>>5,l)return n.remember(r,i,e,!0)}return n.remember(r,i,e,!1)}},Wt=(o,t)=>J(o,t&1)&Ht-1;var ut=class{table=new K;size(t){return t.legal.length}reaches({board:t,drawn:e,legal:s,rules:n},r){let{table:i}=this,a=[...e],c=[...t.cellLines.map(l=>E(l,p=>!e[p])),
-1],h=n.misere?-1:1,[u,m]=[1013904242,1541459225].map(l=>e.map((p,f)=>J(f,l))),b=l=>Math.min(...t.lineCells[l].map(p=>c[p]<0?4:c[p])),w=s.sort((l,p)=>b(p)-b(l)),
y=(l,p,f,d)=>{if(l+=l+p&1,l>p||l<=-p)return l<=-p;let v=i.recall(f,d,l);if(v)return v>0;i.tick();for(let R of[!n.misere,n.misere])for(let k of w){let[j,M]=t.lineCells[k],
F=+(c[j]===1)+ +(c[M]===1);if(a[k]||F>0!==R)continue;a[k]=!0,c[j]--,c[M]--;let tt=F>0&&n.extraTurn,q=l-h*F,wt=y(tt?q:1-q,p-F,f^u[k],d^m[k])===tt;if(c[j]++,c[M]++,
a[k]=!1,wt)return i.remember(f,d,l,!0)}return i.remember(f,d,l,!1)},[g,O]=[u,m].map(l=>w.reduce((p,f)=>p^l[f],0));return y(r,E(c,l=>l>0),g,O)}};var me={leaf:16,easy:22,reach:34},pe={leaf:11,easy:15,reach:24},mt=class{constructor(t){this.search=Y(t)?new ft:new ut,this.sizes=Y(t)?me:pe}stopAt(t){this.search.
table.deadline=t}isWithin(t,e){return this.search.size(t)<=this.sizes[e]}secures(t,e,s){return e!==t.toPlay?!this.secures(t,t.toPlay,1-s):this.search.reaches(t,
s-at(t)*(t.rules.misere?-1:1))}result(t,e){return this.secures(t,e,1)?1:this.secures(t,e,0)?0:-1}};var de=1,we=1.5,ge=.001,be=.85,ye=.1,pt=o=>Y(o)?new T(o.board,o.drawn).pruned():o.legal,dt=class o{branches=[];visits=1;guess=0;value=0;proven=!1;constructor(t,e){
this.game=t,this.seat=e,this.sign=t.toPlay===e?1:-1}expand(t){let{logits:e,value:s}=t.evaluate(this.game),n=pt(this.game),r=Math.max(...n.map(c=>e[c])),i=n.map(
c=>Math.exp((e[c]-r)/we)),a=E(i,c=>c);this.branches=n.map((c,h)=>({line:c,prior:i[h]/a+ge,node:null})),this.value=this.guess=this.sign*be*Math.min(1,Math.max(-1,
s))}visit(t,e){let{sign:s,branches:n}=this,r=n.map(({prior:a,node:c})=>{let h=c?s*c.value:s*this.value-ye;return c?.proven?-1/0:h+de*a*Math.sqrt(this.visits)/(1+
(c?.visits??0))}),i=n[r.indexOf(Math.max(...r))];i.node?i.node.visit(t,e):i.node=this.#t(i.line,t,e),this.visits++,this.#e()}#t(t,e,s){let n=this.game.copy();for(let i=[
t];i.length===1;i=pt(n))n.draw(i[0]);let r=new o(n,this.seat);return r.proven=s.isWithin(n,"leaf"),r.proven?r.value=s.result(n,this.seat):r.expand(e),r}#e(){let t=this.
branches.flatMap(({node:r})=>r??[]),e=t.filter(r=>!r.proven),s=Math.max(...t.filter(r=>r.proven).map(r=>this.sign*r.value)),n=(this.guess+E(e,r=>r.visits*r.value))/
(1+E(e,r=>r.visits));this.proven=s===1||!e.length&&t.length===this.branches.length,this.value=this.sign*(this.proven?s:Math.max(s,this.sign*n))}get ranking(){let t=({
prior:e,node:s})=>s?.proven?e+(this.sign*s.value>=this.sign*this.value?1e9:this.sign*s.value-2):e+(s?.visits??0);return[...this.branches].sort((e,s)=>t(s)-t(e)).
map(({line:e})=>e)}};var ve=.35,Ee=2,kt=class{#t;#e=null;constructor(t){$(t instanceof X,"An expert's player","one from loadPlayer",t),this.#t=t}choose(t,e={}){Xt(e),z(t);let s=pt(t);
return s.length===1?s[0]:this.analyse(t,e).line}analyse(t,e={}){let s=performance.now(),n=Xt(e);z(t);let r=this.#s(t);r.stopAt(s+n);let i=new dt(t,t.toPlay);i.expand(
this.#t);let a=r.isWithin(t,"reach"),c=s+n*(r.isWithin(t,"easy")?0:a?ve:1);Yt(()=>{for(let u=performance.now();!i.proven&&u+Ee*(u-s)/i.visits<c;u=performance.now())
i.visit(this.#t,r)});let h={line:i.ranking[0],chance:(1+i.value)/2,exact:i.proven};return a&&Yt(()=>Oe(t,i.ranking,r,h)),h}#s(t){let e=String([t.board.name,t.rules.
misere,t.rules.extraTurn]);return this.#e?.variant!==e&&(this.#e={variant:e,solver:new mt(t)}),this.#e.solver}};function Oe(o,t,e,s){let n=(a,c)=>{let h=o.copy();
return h.draw(a),e.secures(h,o.toPlay,c)},r=-1;for(let a of t){if(r<0&&!s.exact&&(s.line=a),n(a,1))r=1;else if(r<0&&n(a,0))r=0;else continue;if(s.line=a,s.chance=
Math.max(s.chance,.5),r===1)break}Object.assign(s,{line:r<0?t[0]:s.line,chance:(1+r)/2,exact:!0});let i=r;for(;!n(s.line,i);)i--;for(let a of new Set([s.line,...t]))
for(;n(a,i+1);i++)s.line=a}function Yt(o){try{o()}catch(t){if(t!==Nt)throw t}}function Xt(o){let{milliseconds:t}=H(o,{milliseconds:500});return $(Number.isFinite(
t)&&t>0,"milliseconds","a number above 0",t),t}var Jt=3,Se=32,At=8,Tt=o=>typeof o=="string"||o instanceof URL,qt=o=>Tt(o)&&!/^data:/.test(String(o))?o:"The file";function Rt(o,t){return(Tt(o)&&!/^(data|blob):/.
test(String(o))?String(o):import.meta.url).replace(/[^/\\?]*(\?.*)?$/,`${t}$1`)}async function zt(o,t){let e=await globalThis.crypto?.subtle?.digest("SHA-256",await new Blob(
o).arrayBuffer()),s=n=>n.toString(16).padStart(2,"0");return!!e&&Array.from(new Uint8Array(e),s).join("")!==t}async function xe(o){if(ArrayBuffer.isView(o))return new Uint8Array(
o.buffer,o.byteOffset,o.byteLength);if(o instanceof ArrayBuffer)return new Uint8Array(o);if(!Tt(o))throw new Error(`Give a tier's bytes, or its URL, not ${N(o)}\
.`);let t=globalThis.process?.getBuiltinModule?.("node:fs/promises");if(t&&!/^(https?|data|blob):/i.test(String(o)))return t.readFile(String(o).startsWith("file\
:")?new URL(o):o);let e=await fetch(o);if(!e.ok)throw new Error(`Cannot fetch ${o}: ${e.status} ${e.statusText}.`);return new Uint8Array(await e.arrayBuffer())}
function Ne(o){let t=new TextDecoder().decode(o.subarray(0,200));return/^\s*</.test(t)?", but an HTML page. Check its URL: some servers send a page in place of \
a missing file":t.startsWith("version https://git-lfs")?", but a Git LFS pointer. Fetch the file with git lfs pull":""}async function Vt(o){let t=await xe(o),e=w=>new Error(
`${qt(o)} ${w}.`),s=w=>e(`is damaged: ${w}. Use another copy`),n=w=>{try{return Object(JSON.parse(w))}catch{throw s("its header is cut short or garbled")}},r=new DataView(
t.buffer,t.byteOffset,t.byteLength);if(t[At]!==123)throw e(`is not a safetensors file${Ne(t)}`);let i=At+Number(r.getBigUint64(0,!0)),{__metadata__:a,...c}=n(new TextDecoder().
decode(t.subarray(At,i)));if(typeof a?.doublecross!="string")throw e("is not a doublecross checkpoint or tier");let h=n(a.doublecross);if(h.version>Jt)throw e(`\
has format version ${h.version}, and this module reads up to ${Jt}. Export it again with --web`);if(!(h.version>=1))throw e("has no valid format version");if(h.
shares&&!/^\w[\w.-]*$/.test(h.shares.file))throw s("it shares its weights with no file");if(!h.shape)throw e("holds a custom network, which runs only in Python \
or as ONNX");let u=w=>{let[y,g]=[0,1].map(O=>i+c[w]?.data_offsets?.[O]);if(!(i<=y&&y<=g&&g<=t.length))throw s("it is cut short");return new Uint8Array(t.subarray(
y,g))},m=Object.keys(c).sort().map(u);if(await zt([a.doublecross,...m],a.sha256))throw s("its checksum is wrong");if(!(h.shape.rounds>=1&&h.shape.rounds<=Se))throw s(
"its shape is impossible");return{header:h,tensors:(w,...y)=>{let{dtype:g,shape:O,data_offsets:l}=c[`network.${w}`]??{},p=y.reduce((f,d)=>f*d,Float32Array.BYTES_PER_ELEMENT);
if(g!=="F32"||String(O)!==String(y)||l[1]-l[0]!==p)throw s(`${w} is missing, or has the wrong shape or type`);return new Float32Array(u(`network.${w}`).buffer)},
values:m}}async function Mt(o){let t=await Vt(o),{shares:e}=t.header;if(!e)return t;let s=r=>{throw new Error(`${qt(o)} shares its weights with ${e.file}. ${r} \
Keep the two together, or export with --no-share.`)},n=await Vt(Rt(o,e.file)).catch(r=>s(r.message));return await zt(n.values,e.sha256)&&s("That file has change\
d."),{...n,header:{...t.header,shares:null}}}async function $e(o,t={}){let{seed:e,level:s}=H(t,{seed:void 0,level:void 0});$(e===void 0||Number.isSafeInteger(e),"seed","a whole number",e);let n=typeof s=="\
number"?`level${s}`:String(s);$(s===void 0||/^(easy|medium|hard|level([1-9]|10))$/.test(n),"level",'1 to 10, "easy", "medium" or "hard"',s);let{header:r,tensors:i}=await Mt(
o),a=r.card?.levels?.[n];return a?r={...r,sampling:a,card:{tier:n}}:s!==void 0&&({header:r,tensors:i}=await Mt(Rt(o,`${n}.safetensors`)).catch(c=>{throw new Error(
`${n} is not in that file, nor in one beside it. Export it again with --web. ${c.message}`)})),new X(r,i,e===void 0?Math.random:Ft(e))}export{kt as Expert,it as Game,X as Player,$e as loadPlayer};
