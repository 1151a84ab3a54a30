// doublecross, under the MIT licence. Built from web/src by npm run build. See doublecross.d.mts.
var x=o=>Array.from({length:o},(t,e)=>e),E=(o,t)=>o.reduce((e,s)=>e+Number(t(s)),0);var[vt,ot,ne,oe,_]=x(5),yt=[ot,vt,_,ne,oe],U=3,P=2,D=4,M=class{constructor(t,e){this.board=t,this.drawn=e,this.outside=t.cells.length,this.sides=[...t.cellLines.
map(s=>E(s,n=>!e[n])),0],this.strings=this.findStrings(),this.offer=this.findOffer()}across=(t,e)=>this.board.lineCells[t][0]+this.board.lineCells[t][1]-e;otherLine=(t,e,s)=>this.
board.cellLines[e].find(n=>n!==s&&!t[n])??-1;closes(t){return!this.drawn[t]&&this.board.lineCells[t].some(e=>this.sides[e]===1)}isSafe(t){return this.board.lineCells[t].
every(e=>this.sides[e]!==1&&this.sides[e]!==2)}findStrings(){let{drawn:t,sides:e}=this,s=[...t],n=[];for(let r=0;r<t.length;r++){if(s[r])continue;let i=r,a=this.
board.lineCells[r][0];for(;e[a]===2&&(i=this.otherLine(t,a,i),a=this.across(i,a),i!==r););let c=[],h=a;for(;i>=0&&!s[i];)s[i]=!0,c.push(i),h=this.across(i,h),i=
e[h]===2?this.otherLine(t,h,i):-1;let l=c[c.length>>1],m=[a,h];yt[e[h]]<yt[e[a]]&&(m.reverse(),c.reverse());let w=m.map(d=>yt[e[d]]);n.push({lines:c,ends:m,kinds:w,
middle:l,length:c.length-+(w[0]!==_)})}return n}findOffer(){let{outside:t}=this,e=[...this.drawn],s=[...this.sides],n=[];for(let h=0;h<t;h++)for(let l=h;s[l]===
1;){let m=this.otherLine(e,l,-1);n.push(m),e[m]=!0,s[l]=0,l=this.across(m,l),l!==t&&s[l]--}let r=E(x(t),h=>this.sides[h]>0&&s[h]===0),i=n.filter(h=>!this.closes(
h)),a=i.find(h=>this.board.lineCells[h].some(l=>l===t||s[l]>0)),c=a!==void 0?P:i.length?D:0;return{boxes:r,price:c,deal:a??i.at(-1)??-1,sidesLeft:s,drawnAfter:e}}pruned(){
let{boxes:t,price:e,deal:s,sidesLeft:n}=this.offer;if(!t)return this.strings.map(h=>h.middle).sort((h,l)=>h-l);let r=x(this.drawn.length).filter(h=>this.closes(
h)),a=(e?this.board.lineCells[s].filter(h=>this.sides[h]&&!n[h]):[]).map(h=>this.otherLine(this.drawn,h,s)),c=r.find(h=>!a.includes(h));return c===void 0?[r[0],
s]:[c]}};function N(o){return typeof o=="string"?`"${o.length>60?`${o.slice(0,60)}\u2026`:o}"`:o instanceof Promise?"a promise (await it first)":Array.isArray(o)?"an arr\
ay":o===Object(o)?"an object":String(o)}function k(o,t,e,s){if(!o)throw new Error(`${t} must be ${e}, not ${N(s)}.`)}function W(o,t,e="option"){let s=Object.keys(
t).join(", ");k(Object.prototype.toString.call(o)==="[object Object]",`The ${e}s`,`an object with any of ${s}`,o);let n=Object.entries(Object(o)).filter(([,r])=>r!==
void 0);for(let[r]of n)if(!Object.hasOwn(t,r))throw new Error(`Unknown ${e} "${r}". Choose from: ${s}.`);return{...t,...Object.fromEntries(n)}}var _t=32,Et=(o,t)=>x(o).flatMap(e=>x(t(e)).map(s=>[e,s]));function ie(o){let t=(a,c)=>o[a]?.[c]==="1",e=Et(o.length+1,()=>o[0].length+1),s=e.filter(([a,c])=>t(
a,c)||t(a-1,c)).map(([a,c])=>[[a,c],[a,c+1]]),n=e.filter(([a,c])=>t(a,c)||t(a,c-1)).map(([a,c])=>[[a,c],[a+1,c]]),r=e.filter(([a,c])=>t(a,c)).map(([a,c])=>[[a,c],
[a,c+1],[a+1,c+1],[a+1,c]]),i=new Set(r.flat().map(String));return{dots:e.filter(a=>i.has(String(a))),lines:[...s,...n],cells:r}}function ae(o){let t=Et(o,r=>r+
1),e=t.map(([r,i])=>[[r+1,i],[r+1,i+1]]),s=t.flatMap(([r,i])=>[[[r,i],[r+1,i]],[[r,i],[r+1,i+1]]]),n=t.flatMap(([r,i])=>{let a=[[r,i],[r+1,i+1],[r+1,i]];return i<
r?[a,[[r,i],[r,i+1],[r+1,i+1]]]:[a]});return{dots:Et(o+1,r=>r+1),lines:[...e,...s],cells:n}}function ce(o){let t=o.replace(/\s/g,"").toLowerCase().replace("\xD7",
"x"),e=(...i)=>{if(!i.every(a=>a>=1&&a<=_t))throw new Error(`Board ${N(o)} is out of range: a side has 1 to ${_t} boxes.`)};if(t.startsWith("shape")){let[i,...a]=t.
split("-");if(i!=="shape"||a.some(c=>/[^01]/.test(c)))throw new Error(`Unknown shape ${N(o)}. Write 1 for a box and 0 for none, row by row, like shape-011-111.`);
if(!t.includes("1"))throw new Error(`The shape ${N(o)} has no box. Write 1 for each box.`);if(a.some(c=>c.length!==a[0].length))throw new Error(`The rows of ${N(
o)} differ in length. Fill the short ones with 0.`);return e(a.length,a[0].length),{name:t.includes("0")?t:`${a.length}x${a[0].length}`,rows:a}}let s=/^(?:tri(\d+)|(\d+)x(\d+)(dots|boxes)?)$/.
exec(t);if(!s)throw new Error(`Unknown board ${N(o)}. Write it like 5x5 (boxes), 6x6dots, tri4 or shape-011-111.`);let[n,r]=[s[2],s[3]].map(i=>Number(s[1]??i)-+(s[4]===
"dots"));return e(n,r),{name:s[1]?`tri${n}`:`${n}x${r}`,rows:x(n).map(()=>"1".repeat(r))}}function Ut(o,t){let{name:e,rows:s}=ce(o),n=e.startsWith("tri"),r=n?ae(
s.length):ie(s),i=new Map(r.dots.map((u,g)=>[String(u),g])),a=u=>u.map(g=>Number(i.get(String(g)))),c=r.lines.map(a),h=r.cells.map(a),l=new Map(c.flatMap(([u,g],v)=>[
[`${u},${g}`,v],[`${g},${u}`,v]])),m=h.map(u=>u.map((g,v)=>Number(l.get(`${g},${u.at(v-1)}`)))),w=h.length,d=c.map(()=>[w,w]);m.forEach((u,g)=>{for(let v of u)d[v][+(d[v][0]!==
w)]=g});let y=m.flatMap(u=>t==="swedish"?u:t==="icelandic"?[u[0],u[u.length-1]]:[]).filter(u=>d[u][1]===w).sort((u,g)=>u-g);if(y.length===c.length)throw new Error(
`A Swedish start leaves no line to draw on ${e}.`);if(m.some(u=>u.every(g=>y.includes(g))))throw new Error(`A Swedish start would close a box of ${e} that touch\
es no other.`);let S=([u,g])=>"a".repeat(g/26)+String.fromCharCode(97+g%26)+(u+1),f=r.dots.map(([u,g])=>n?[g+(s.length-u)/2,u*Math.sqrt(.75)]:[g,u]),p=r.lines.map(
u=>u.map(S).join("-"));return{name:e,dots:f,lines:c,cells:h,names:p,drawnAtStart:y,cellLines:m,lineCells:d}}var Pt=["empty","swedish","icelandic"],St=1,lt=class o{constructor(t="5x5",e={}){let s={misere:!1,extraTurn:!0,start:"empty",moves:[]},{moves:n,...r}=W(e,s,"rul\
e");if(k(typeof t=="string","The board",'a name like "5x5"',t),k(typeof r.misere=="boolean","misere","true or false",r.misere),k(typeof r.extraTurn=="boolean","\
extraTurn","true or false",r.extraTurn),k(Array.isArray(n),"moves","an array of lines",n),!Pt.includes(r.start))throw new Error(`Unknown start ${N(r.start)}. Ch\
oose from: ${Pt.join(", ")}.`);this.board=Ut(t,r.start),this.rules=r,this.drawn=this.board.lines.map((i,a)=>this.board.drawnAtStart.includes(a)),this.owners=this.
board.cells.map(()=>-1),this.moves=[],this.toPlay=0;for(let i of n)this.draw(i)}get legal(){return x(this.drawn.length).filter(t=>!this.drawn[t])}get over(){return!this.
drawn.includes(!1)}get score(){return[0,1].map(t=>E(this.owners,e=>e===t))}get winner(){let[t,e]=this.score;return this.over&&t!==e?+(t<e!==this.rules.misere):null}draw(t){
let{names:e,cellLines:s,lineCells:n}=this.board;if(typeof t=="string"&&/^\s*\d+\s*$/.test(t))throw new Error(`The line "${t}" is a string. Give the number ${Number(
t)}, or a name like ${e[0]}.`);let r=typeof t=="string"?e.indexOf(t.toLowerCase().split("-").sort(he).join("-")):t;if(!Number.isInteger(r)||!e[r])throw new Error(
`There is no line ${N(t)}. Give a number from 0 to ${e.length-1}, or a name like ${e[0]}.`);if(this.drawn[r])throw new Error(`Line ${r} (${e[r]}) is already dra\
wn.`);this.drawn[r]=!0,this.moves.push(r);let i=n[r].filter(a=>s[a]?.every(c=>this.drawn[c]));for(let a of i)this.owners[a]=this.toPlay;return i.length&&this.rules.
extraTurn||(this.toPlay=1-this.toPlay),i.length}undo(){let t=this.moves.pop();if(t===void 0)throw new Error("There is no move to undo.");this.drawn[t]=!1;let e=this.
board.lineCells[t].filter(s=>this.owners[s]>=0);for(let s of e)this.owners[s]=-1;return e.length&&this.rules.extraTurn||(this.toPlay=1-this.toPlay),t}copy(){let t={
drawn:[...this.drawn],owners:[...this.owners],moves:[...this.moves]};return Object.assign(Object.create(Object.getPrototypeOf(this)),this,t)}toJSON(){let{misere:t,
extraTurn:e,start:s}=this.rules,n=this.moves.map(r=>this.board.names[r]);return{version:St,board:this.board.name,misere:t,extra_turn:e,start:s,moves:n}}static fromJSON(t){
let e=typeof t=="string"?JSON.parse(t.replace(/^\ufeff/,"")):t;if(typeof e?.board!="string"||!e.moves)throw new Error("A record needs a board's name and moves. \
Save or post game.toJSON(), not the game itself.");if(e.version>St)throw new Error(`The record has format version ${e.version}, and this module reads up to ${St}\
.`);let s={...new o("1x1").toJSON(),players:null,forfeit:null},{board:n,misere:r,extra_turn:i,start:a,moves:c}=W(e,s,"key");return new this(n,{misere:r,extraTurn:i,
start:a,moves:c})}};function he(o,t){let[e,s]=[o,t].map(n=>Number(n.replace(/\D/g,"")));return e-s||o.length-t.length||(o<t?-1:1)}var H=({rules:o})=>o.extraTurn&&
!o.misere,q=({score:o,toPlay:t})=>o[t]-o[1-t];function J(o){if(!(o instanceof lt))throw new Error(`A player needs a Game, not ${N(o)}. Game.fromJSON makes one f\
rom a record.`);if(o.over)throw new Error("The game is over, so there is no line to choose.")}var xt=10,Dt=25*(xt+1),ft=4,Bt=32,Ot=4;function le({strings:o,sides:t,drawn:e,offer:s},n){let r=o.filter(({kinds:f})=>f[0]===_),i=o.filter(({kinds:f})=>f[0]!==_&&
f[0]!==vt),a=i.filter(({length:f})=>f>=U),[c,h,l]=x(U).map(f=>E(i,p=>p.length===f)),m=E(a,({kinds:f})=>f[1]===ot),w=E(r,({length:f})=>f-2*D)+E(a,({length:f})=>f-
2*P),d=E(t,f=>f>0),b=E(e,f=>!f),y=b+d,S=[d,b,c,h,l,a.length,r.length,m,h+l,s.boxes,y,y+a.length];return[...S.map(f=>Math.log2(1+f)/2-1),...S.map(f=>1-2*(f%2)),...[
n/8,n/2,w/8,(n+s.boxes)/4].map(Math.tanh),...[s.price===P,s.price===D,c===0].map(Number),n/(d+Math.abs(n)+1)]}function jt(o,t){let{strings:e,sides:s,drawn:n}=o,
r=[0],i=s.map(c=>c>2?r.push(c)-1:0),a=n.map(()=>0);return e.forEach(({lines:c,kinds:h,length:l},m)=>{c.forEach((w,d)=>{let b=h[0]===_?0:h[0]===h[1]?Math.min(d,l-
d):d;a[w]=m*ft+Math.min(b,ft-1)})}),{tokens:e.map(({kinds:c,length:h})=>(5*c[0]+c[1])*(xt+1)+Math.min(h,xt)),lengths:e.map(({length:c})=>c),ends:e.map(({ends:c})=>c.
map(h=>i[h])),junctions:r,slots:a,summary:le(o,t)}}function Ft(o,t){let e=x(t).map(()=>[]);for(let[s,n]of o.filter(([r,i])=>r&&i&&r!==i))e[s].push(n),e[n].push(
s);return o.map(([s,n])=>{if(!s||!n||s===n)return[+(s>0&&s===n),0,0,0];let r=e[s],i=r.filter(m=>m!==n).flatMap(m=>e[m]),a=i.filter(m=>m!==s).flatMap(m=>e[m]),[c,
h,l]=[r,i,a].map(m=>E(m,w=>w===n));return[0,c-1,h,l]})}function I(o,t,e=1){for(let s=0;s<o.length;s++)o[s]+=e*t[s];return o}function it(o){for(let t=0;t<o.length;t++)o[t]=Math.max(o[t],0);return o}function fe(o){let t=o.
reduce((n,r)=>n+r)/o.length,e=o.reduce((n,r)=>n+(r-t)**2,0)/o.length,s=Math.sqrt(e+1e-5);for(let n=0;n<o.length;n++)o[n]=(o[n]-t)/s;return o}function ue(o,t,e){
let s=t.length,n=0;for(;n+4<=e.length;n+=4){let r=0,i=0,a=0,c=0;for(let h=0,l=n*s;h<s;h++,l++){let m=t[h];r+=o[l]*m,i+=o[l+s]*m,a+=o[l+2*s]*m,c+=o[l+3*s]*m}e[n]+=
r,e[n+1]+=i,e[n+2]+=a,e[n+3]+=c}for(;n<e.length;n++)for(let r=0;r<s;r++)e[n]+=o[n*s+r]*t[r];return e}function Gt(o,{width:t,rounds:e,hidden:s,cycles:n}){let r=(p,u)=>{
let g=o(p,u,t);return v=>new Float64Array(g.subarray(v*t,(v+1)*t))},i=(p,u,g,v=!0)=>{let R=o(`${p}.weight`,g,u),T=v?o(`${p}.bias`,g):new Float32Array(g);return C=>ue(
R,C,new Float64Array(T))},a=r("token.weight",Dt),c=o("length",t),h=n?x(Ot).map(r("cycles",Ot)):[],l=x(e).map(p=>({sides:r(`rounds.${p}.sides.weight`,5),junction:i(
`rounds.${p}.junction`,t,2*t),reply:i(`rounds.${p}.reply`,t,t,!1),string:i(`rounds.${p}.string`,t,t),update:i(`rounds.${p}.update`,t,t,!1)})),m=i("context",t+Bt,
s),w=i("broadcast",s,t),d=[i("trunk.0",t+s,s),i("trunk.2",s,s)],b=i("question",s,t),y=i("answer",t,t),S=i("policy",t,ft),f=i("value",s,1);return({tokens:p,lengths:u,
ends:g,junctions:v,slots:R,summary:T},C=()=>{})=>{let tt=Ft(g,v.length),A=p.map((O,F)=>{let nt=I(a(O),c,u[F]/8);return h.reduce(($,G,L)=>I($,G,tt[F][L]),nt)}),et=O=>{
let F=A.reduce((nt,$)=>I(nt,$,.125),new Float64Array(t));return Float64Array.of(...F,...O)},st=O=>{let F=v.map(O.sides);A.forEach(($,G)=>g[G].forEach(L=>I(F[L],
$)));let nt=F.map(($,G)=>{if(C(),!G)return new Float64Array(t);let L=O.junction(fe($));return O.reply(L.subarray(0,t).map((gt,bt)=>gt*L[t+bt]))});A.forEach(($,G)=>{
C();let L=g[G].reduce((gt,bt)=>I(gt,nt[bt]),O.string($));I($,O.update(it(L)))})};l.slice(0,-1).forEach(st);let rt=it(m(et(T))),ee=w(rt);for(let O of A)I(O,ee);st(
l[e-1]);let Lt=I(it(d[1](it(d[0](et(rt))))),rt),se=b(Lt),re=A.flatMap(O=>[...S(it(I(y(O),se)))]);return{logits:R.map(O=>re[O]),value:f(Lt)[0]}}}var me=1,pe=1.5,de=.001,Nt=.85,we=.1,at=(o,t=!0)=>t&&H(o)?new M(o.board,o.drawn).pruned():o.legal,K=class o{branches=[];visits=1;guess=0;value=0;proven=!1;constructor(t,e,s=!0){
this.prune=s,this.game=t,this.seat=e,this.sign=t.toPlay===e?1:-1}expand(t,e){let{logits:s,value:n}=t.evaluate(this.game,e),r=at(this.game,this.prune),i=Math.max(
...r.map(h=>s[h])),a=r.map(h=>Math.exp((s[h]-i)/pe)),c=E(a,h=>h);return this.branches=r.map((h,l)=>({line:h,prior:a[l]/c+de,visits:0,node:null})),this.value=this.
guess=this.sign*Nt*Math.min(1,Math.max(-1,n)),s}visit(t,e,s=this.#t()){s.node?s.node.proven||s.node.visit(t,e):s.node=this.#e(s.line,t,e),s.visits++,this.visits++,
this.#s()}#t(){let{sign:t,branches:e}=this,s=e.map(({prior:n,node:r})=>{let i=r?t*r.value:t*this.value-we;return r?.proven?-1/0:i+me*n*Math.sqrt(this.visits)/(1+
(r?.visits??0))});return e[s.indexOf(Math.max(...s))]}#e(t,e,s){let n=this.game.copy();for(let i=[t];i.length===1;i=at(n,this.prune))n.draw(i[0]);let r=new o(n,
this.seat,this.prune);return r.proven=s.isWithin(n,"leaf"),r.proven?r.value=s.result(n,this.seat):r.expand(e,s.tick),r}#s(){let t=this.branches.flatMap(({node:r})=>r??
[]),e=t.filter(r=>!r.proven),s=Math.max(...t.filter(r=>r.proven).map(r=>this.sign*r.value)),n=(this.guess+E(e,r=>r.visits*r.value))/(1+E(e,r=>r.visits));this.proven=
s===1||!e.length&&t.length===this.branches.length,this.value=this.sign*(this.proven?s:Math.max(s,this.sign*n))}get ranking(){let t=({prior:e,node:s})=>s?.proven?
e+(this.sign*s.value>=this.sign*this.value?1e9:this.sign*s.value-2):e+(s?.visits??0);return[...this.branches].sort((e,s)=>t(s)-t(e)).map(({line:e})=>e)}};var ge=50,be=.1,ye={isWithin:o=>o.over,result:({winner:o},t)=>o===null?0:o===t?1:-1,tick(){}};function Wt(o,t,e,s){let n=new K(t,t.toPlay,o.sampling.narrow),r=n.
expand(o),i=()=>{let w=n.branches.filter(({node:p})=>p),d=E(w,({visits:p})=>p),b=E(w,({prior:p,node:u})=>p*(u?.value??0))/E(w,({prior:p})=>p),y=(n.guess+d*b)/(1+
d),S=(ge+Math.max(...w.map(({visits:p})=>p)))/(1+2*s),f=[...r];for(let{line:p,node:u}of n.branches)f[p]+=S*(u?.value??y);return f},a=n.branches,c=r,h=w=>a=[...a].
sort((d,b)=>c[b.line]-c[d.line]).slice(0,w),l=Math.min(e,Math.max(2,Math.round(Math.sqrt(e))));for(let w=Math.max(1,Math.ceil(Math.log2(l)));w>0;w--,l=Math.ceil(
l/2)){h(l);let d=Math.min(Math.max(1,Math.floor(e/(w*l))),Math.floor(e/l));for(let b=0;b<d;b++)for(let y of a)n.visit(o,ye,y);e-=d*l,c=i()}let m=c[h(1)[0].line];
return c.map(w=>w>m?m-be:w)}var ve=60,Ee=1e-4,Se={narrow:!0,temperature:0,variety:0,greed:0,caution:0,lapse:0};function Ht(o){let t=s=>(s=Math.imul(s^s>>>16,2246822507),s=Math.imul(s^s>>>13,
3266489909),(s^s>>>16)>>>0),e=t(o^t(o/4294967296));return()=>t(e=e+2654435769|0)/2**32}var V=class{#t;constructor(t,e,s,n=0){this.visits=n,this.header=t,this.sampling=
{...Se,...t.sampling},this.#t=Gt(e,t.shape),this.random=s}choose(t){let e=this.chances(t),s=this.random();return t.legal.find(n=>(s-=e[n])<0)??e.indexOf(Math.max(
...e))}chances(t){let{narrow:e,temperature:s,variety:n,greed:r,caution:i,lapse:a}=this.sampling;J(t);let{board:c,legal:h,moves:l}=t,m=new M(c,t.drawn),w=e&&H(t)?
m.pruned():h,d=3*l.length/Math.min(c.lines.length-c.drawnAtStart.length,ve),b=Math.max(s,n*(1-d)),y=w.length<2?[]:this.visits?Wt(this,t,this.visits,b):this.evaluate(
t).logits,S=w.map(v=>{let R=m.isSafe(v)?r+i:m.closes(v)?r:0;return(y[v]??0)+R}),f=Math.max(...S),p=S.map(v=>Math.exp((v-f)/Math.max(b,Ee))),u=E(p,v=>v),g=t.drawn.
map(v=>v?0:a/h.length);return w.forEach((v,R)=>g[v]+=(1-a)*p[R]/u),g}evaluate(t,e){J(t);let{logits:s,value:n}=this.#t(jt(new M(t.board,t.drawn),q(t)),e);return{
logits:s.map((r,i)=>t.drawn[i]?-1/0:r),value:n}}};var kt=Symbol("out of time");function X(o,t){return o=Math.imul(o^t^o>>>16,2246822507),o=Math.imul(o^o>>>13,3266489909),o^o>>>16}var z=class{keys=new Int32Array(
2*1048576);lows=new Int16Array(1048576).fill(-3e4);highs=new Int16Array(1048576).fill(3e4);deadline=1/0;nodes=0;tick(){if(++this.nodes%64===0&&performance.now()>
this.deadline)throw kt}recall(t,e,s){let n=t&1048575;return this.keys[2*n]!==t||this.keys[2*n+1]!==e?0:this.lows[n]>=s?1:this.highs[n]<s?-1:0}remember(t,e,s,n){
let r=t&1048575;return(this.keys[2*r]!==t||this.keys[2*r+1]!==e)&&(this.keys[2*r]=t,this.keys[2*r+1]=e,this.lows[r]=-3e4,this.highs[r]=3e4),n?this.lows[r]=s:this.
highs[r]=s-1,n}};var Z=0,ct=1,Mt=2,j=64,ut=(o,t,e)=>Math.min(o,t)|Math.max(o,t)<<8|e<<16,Q=o=>o&255,Y=o=>o>>8&255,B=o=>o>>16,mt=(o,t,e)=>o-t+Math.abs(t+e),ht=class{strings=new Int32Array(
j);count=0;boxes=0;key=0;check=0;given=0;price=0;read({strings:t,sides:e}){let s=Mt,n=e.map(r=>r>2?s++:Z);this.count=t.length,this.boxes=e.filter(Boolean).length,
t.forEach(({ends:r,kinds:i,length:a},c)=>{let[h,l]=i.map((m,w)=>m===_?ct:m===ot?Z:n[r[w]]);this.strings[c]=ut(h,l,a)}),this.#s()}cut(t,e){let{strings:s}=this;for(let c=0;c<
t.count;c++)s[c]=t.strings[c];this.count=t.count;let n=this.#t(e),r=Q(n),i=Y(n);this.given=B(n),this.price=r===ct?D:this.given>=U?P:0;let a=this.#e(i);if(a>=0){
let c=this.#t(a);this.given+=1+B(c),this.#e(Q(c)+Y(c)-i)}else r!==i&&this.#e(r);this.boxes=t.boxes-this.given,this.#s()}#t(t){let e=this.strings[t];return this.
strings[t]=this.strings[--this.count],e}#e(t){if(t<Mt)return-1;let{strings:e}=this,s=0,n=-1,r=-1;for(let c=0;c<this.count;c++){let h=+(Q(e[c])===t)+ +(Y(e[c])===
t);h&&(s+=h,r=c,n<0&&(n=c))}if(s!==2)return s===1?n:-1;let i=e[n],a=e[r];if(n===r)e[n]=ut(ct,ct,B(i)+1);else{let c=Q(i)+Y(i)-t,h=Q(a)+Y(a)-t;e[n]=ut(c,h,B(i)+1+
B(a)),this.#t(r)}return-1}#s(){let{strings:t}=this,e=0,s=0;for(let i=0;i<this.count;i++){let a=B(t[i]);Y(t[i])!==Z||a>=U?t[e++]=t[i]:(s^=1<<a)&1<<a||(this.boxes-=
2*a)}for(let i=1;i<U;i++)s&1<<i&&(t[e++]=ut(Z,Z,i));let n=0,r=0;for(let i=0;i<e;i++)n=n+X(t[i],1013904242)|0,r=r+X(t[i],1541459225)|0;this.count=e,this.key=n,this.
check=r}get isSimple(){for(let t=0;t<this.count;t++)if(Y(this.strings[t])>=Mt||B(this.strings[t])<U)return!1;return!0}get simpleValue(){let t=[...this.strings.subarray(
0,this.count)].sort((r,i)=>i-r),[e,s]=[Z,ct].map(r=>t.filter(i=>Q(i)===r).map(B)),n=[0];s.forEach((r,i)=>n.push(-mt(r,D,n[i])));for(let r of e)n[0]=-mt(r,P,n[0]),
s.forEach((i,a)=>{n[a+1]=Math.max(-mt(r,P,n[a+1]),-mt(i,D,n[a]))});return n[s.length]}};var xe=1024,Oe=1024,Vt=2048,Yt=4096,pt=class{table=new z;#t=new ht;#e=x(j).map(()=>x(j).map(()=>new ht));#s=x(j).map(()=>new Int32Array(j));#r=new Int32Array(Yt);size(t){
return this.#n(t).chains.strings.length}reaches(t,e){let{chains:s,boxes:n,price:r}=this.#n(t);return this.#t.read(s),Object.assign(this.#t,{given:n,price:r}),this.#o(
this.#t,e,0)}#n({board:t,drawn:e}){let s=new M(t,e),{boxes:n,price:r,drawnAfter:i}=s.offer;return{chains:n?new M(t,i):s,boxes:n,price:r}}#o(t,e,s){let{given:n,price:r}=t;
return r&&n-r>=e?!0:this.#i(t,e-n,s)||r>0&&!this.#i(t,n-2*r-e+1,s)}#i(t,e,s){let{table:n}=this,{key:r,check:i,boxes:a,count:c,strings:h}=t;if(e+=e+a&1,e>a||e<=-a)
return e<=-a;let l=n.recall(r,i,e);if(l)return l>0;if(n.tick(),t.isSimple)return n.remember(r,i,e,t.simpleValue>=e);let m=this.#e[s],w=this.#s[s],d=0;for(let b=0;b<
c;b++){let y=m[b];if(y.cut(t,b),y.price&&y.price-y.given<e)continue;let S=n.recall(y.key,y.check,1-e-y.given);if(S>0)continue;if(S<0&&!y.price)return n.remember(
r,i,e,!0);let p=(xe*y.count+Oe*y.given-this.#r[Xt(h[b],s)])*j+b,u=d++;for(;u&&w[u-1]>p;u--)w[u]=w[u-1];w[u]=p}for(let b=0;b<d;b++){let y=w[b]&j-1,S=Xt(h[y],s),f=!this.#o(
m[y],1-e,s+1);if(this.#r[S]+=(f?Vt:-Vt)-this.#r[S]>>5,f)return n.remember(r,i,e,!0)}return n.remember(r,i,e,!1)}},Xt=(o,t)=>X(o,t&1)&Yt-1;var dt=class{table=new z;size(t){return t.legal.length}reaches({board:t,drawn:e,legal:s,rules:n},r){let{table:i}=this,a=[...e],c=[...t.cellLines.map(f=>E(f,p=>!e[p])),
-1],h=n.misere?-1:1,[l,m]=[1013904242,1541459225].map(f=>e.map((p,u)=>X(u,f))),w=f=>Math.min(...t.lineCells[f].map(p=>c[p]<0?4:c[p])),d=s.sort((f,p)=>w(p)-w(f)),
b=(f,p,u,g)=>{if(f+=f+p&1,f>p||f<=-p)return f<=-p;let v=i.recall(u,g,f);if(v)return v>0;i.tick();for(let R of[!n.misere,n.misere])for(let T of d){let[C,tt]=t.lineCells[T],
A=+(c[C]===1)+ +(c[tt]===1);if(a[T]||A>0!==R)continue;a[T]=!0,c[C]--,c[tt]--;let et=A>0&&n.extraTurn,st=f-h*A,rt=b(et?st:1-st,p-A,u^l[T],g^m[T])===et;if(c[C]++,
c[tt]++,a[T]=!1,rt)return i.remember(u,g,f,!0)}return i.remember(u,g,f,!1)},[y,S]=[l,m].map(f=>d.reduce((p,u)=>p^f[u],0));return b(r,E(c,f=>f>0),y,S)}};var Ne={leaf:16,easy:22,reach:34},ke={leaf:11,easy:15,reach:24},wt=class{constructor(t){this.search=H(t)?new pt:new dt,this.sizes=H(t)?Ne:ke}stopAt(t){this.search.
table.deadline=t}tick=()=>this.search.table.tick();isWithin(t,e){return this.search.size(t)<=this.sizes[e]}secures(t,e,s){return e!==t.toPlay?!this.secures(t,t.
toPlay,1-s):this.search.reaches(t,s-q(t)*(t.rules.misere?-1:1))}result(t,e){return this.secures(t,e,1)?1:this.secures(t,e,0)?0:-1}};var Me=.35,qt=144,Te=8,Ae=2,At=class{#t;#e=null;constructor(t){k(t instanceof V,"An expert's player","one from loadPlayer",t),this.#t=t}choose(t,e={}){Jt(e),J(t);
let s=at(t);return s.length===1?s[0]:this.analyse(t,e).line}analyse(t,e={}){let s=performance.now(),n=Jt(e);J(t);let r=this.#s(t);r.stopAt(s+n);let i=new K(t,t.
toPlay),a=t.board.cells.length-t.score[0]-t.score[1];Tt(()=>i.expand(this.#t,a>qt?r.tick:void 0));let c=Math.max(-1,Math.min(1,q(t)*(t.rules.misere?-1:1)/a))*Nt;
if(!i.branches.length)return{line:Re(t),chance:(1+c)/2,exact:!1};let h=r.isWithin(t,"reach"),l=s+n*(r.isWithin(t,"easy")?0:h?Me:1);Tt(()=>{for(let d=performance.
now();!i.proven&&d+Ae*(d-s)/i.visits<l;d=performance.now())i.visit(this.#t,r)});let m=i.proven?1:Math.min(1,qt/a)**Te,w={line:i.ranking[0],chance:(1+m*i.value+(1-
m)*c)/2,exact:i.proven};return h&&Tt(()=>$e(t,i.ranking,r,w)),w}#s(t){let e=String([t.board.name,t.rules.misere,t.rules.extraTurn]);return this.#e?.variant!==e&&
(this.#e={variant:e,solver:new wt(t)}),this.#e.solver}};function $e(o,t,e,s){let n=(a,c)=>{let h=o.copy();return h.draw(a),e.secures(h,o.toPlay,c)},r=-1;for(let a of t){
if(r<0&&!s.exact&&(s.line=a),n(a,1))r=1;else if(r<0&&n(a,0))r=0;else continue;if(s.line=a,s.chance=Math.max(s.chance,.5),r===1)break}Object.assign(s,{line:r<0?t[0]:
s.line,chance:(1+r)/2,exact:!0});let i=r;for(;!n(s.line,i);)i--;for(let a of new Set([s.line,...t]))for(;n(a,i+1);i++)s.line=a}function Re(o){let t=new M(o.board,
o.drawn),e=new Map(t.strings.flatMap(({lines:n,length:r})=>n.map(i=>[i,r]))),s=n=>t.closes(n)?o.rules.misere?1/0:-1:e.get(n)??0;return at(o).reduce((n,r)=>s(r)<
s(n)?r:n)}function Tt(o){try{o()}catch(t){if(t!==kt)throw t}}function Jt(o){let{milliseconds:t}=W(o,{milliseconds:500});return k(Number.isFinite(t)&&t>0,"millis\
econds","a number above 0",t),t}var Kt=3,Ie=32,$t=8,Rt=o=>typeof o=="string"||o instanceof URL,Zt=o=>Rt(o)&&!/^data:/.test(String(o))?o:"The file";function It(o,t){return(Rt(o)&&!/^(data|blob):/.
test(String(o))?String(o):import.meta.url).replace(/[^/\\?]*(\?.*)?$/,`${t}$1`)}async function Qt(o,t){let e=await globalThis.crypto?.subtle?.digest("SHA-256",await new Blob(
o).arrayBuffer()),s=n=>n.toString(16).padStart(2,"0");return!!e&&Array.from(new Uint8Array(e),s).join("")!==t}async function Ce(o){if(ArrayBuffer.isView(o))return new Uint8Array(
o.buffer,o.byteOffset,o.byteLength);if(/ArrayBuffer]$/.test(Object.prototype.toString.call(o)))return new Uint8Array(o);if(!Rt(o))throw new Error(`Give a tier's\
 bytes, or its URL, not ${N(o)}.`);let t=globalThis.process?.getBuiltinModule?.("node:fs/promises");if(t&&!/^(https?|data|blob):/i.test(String(o)))return t.readFile(
String(o).startsWith("file:")?new URL(o):o);let e=await fetch(o);if(!e.ok)throw new Error(`Cannot fetch ${o}: ${e.status} ${e.statusText}.`);return new Uint8Array(
await e.arrayBuffer())}function Le(o){let t=new TextDecoder().decode(o.subarray(0,200));return/^\s*</.test(t)?", but an HTML page. Check its URL: some servers s\
end a page in place of a missing file":t.startsWith("version https://git-lfs")?", but a Git LFS pointer. Fetch the file with git lfs pull":""}async function zt(o){
let t=await Ce(o),e=d=>new Error(`${Zt(o)} ${d}.`),s=d=>e(`is damaged: ${d}. Use another copy`),n=d=>{try{return Object(JSON.parse(d))}catch{throw s("its header\
 is cut short or garbled")}},r=new DataView(t.buffer,t.byteOffset,t.byteLength);if(t[$t]!==123)throw e(`is not a safetensors file${Le(t)}`);let i=$t+Number(r.getBigUint64(
0,!0)),{__metadata__:a,...c}=n(new TextDecoder().decode(t.subarray($t,i)));if(typeof a?.doublecross!="string")throw e("is not a doublecross checkpoint or tier");
let h=n(a.doublecross);if(h.version>Kt)throw e(`has format version ${h.version}, and this module reads up to ${Kt}. Export it again with --web`);if(!(h.version>=
1))throw e("has no valid format version");if(h.shares&&!/^\w[\w.-]*$/.test(h.shares.file))throw s("it shares its weights with no file");if(!h.shape)throw e("hol\
ds a custom network, which runs only in Python or as ONNX");let l=d=>{let[b,y]=[0,1].map(S=>i+c[d]?.data_offsets?.[S]);if(!(i<=b&&b<=y&&y<=t.length))throw s("it\
 is cut short");return new Uint8Array(t.subarray(b,y))},m=Object.keys(c).sort().map(l);if(await Qt([a.doublecross,...m],a.sha256))throw s("its checksum is wrong");
if(!(h.shape.rounds>=1&&h.shape.rounds<=Ie))throw s("its shape is impossible");return{header:h,tensors:(d,...b)=>{let{dtype:y,shape:S,data_offsets:f}=c[`network\
.${d}`]??{},p=b.reduce((u,g)=>u*g,Float32Array.BYTES_PER_ELEMENT);if(y!=="F32"||String(S)!==String(b)||f[1]-f[0]!==p)throw s(`${d} is missing, or has the wrong \
shape or type`);return new Float32Array(l(`network.${d}`).buffer)},values:m}}async function Ct(o){let t=await zt(o),{shares:e}=t.header;if(!e)return t;let s=r=>{
throw new Error(`${Zt(o)} shares its weights with ${e.file}. ${r} Keep the two together, or export with --no-share.`)},n=await zt(It(o,e.file)).catch(r=>s(r.message));
return await Qt(n.values,e.sha256)&&s("That file has changed."),{...n,header:{...t.header,shares:null}}}var _e=64,te=4096;async function Ue(o,t={}){let e=W(t,{seed:void 0,level:void 0,visits:void 0}),s=e.level==="master",{seed:n,visits:r=s?_e:0}=e,i=s?"hard":e.level;
k(Number.isInteger(r)&&r>=0&&r<=te,"visits",`a whole number from 0 to ${te}`,r),k(n===void 0||Number.isSafeInteger(n),"seed","a whole number",n);let a=typeof i==
"number"?`level${i}`:String(i);k(i===void 0||/^(easy|medium|hard|level([1-9]|10))$/.test(a),"level",'1 to 10, "easy", "medium", "hard" or "master"',i);let{header:c,
tensors:h}=await Ct(o),l=c.card?.levels?.[a];return l?c={...c,sampling:l,card:{tier:a}}:i!==void 0&&({header:c,tensors:h}=await Ct(It(o,`${a}.safetensors`)).catch(
m=>{throw new Error(`${a} is not in that file, nor in one beside it. Export it again with --web. ${m.message}`)})),new V(c,h,n===void 0?Math.random:Ht(n),r)}export{At as Expert,lt as Game,V as Player,Ue as loadPlayer};
